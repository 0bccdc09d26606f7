apiVersion: sched.test/v1
kind: Scenario
id: preemption-not-in-vain
title: No pod is preempted for one that would not fit even then
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#inter-pod-affinity-on-lower-priority-pods
cases:
  larger-than-the-node: {cpu: 5, taints: [], selector: {}}
  higher-pod-remains: {cpu: 4, taints: [], selector: {}}
  node-tainted: {cpu: 2, taints: ["busy:NoSchedule"], selector: {}}
  node-not-selected: {cpu: 2, taints: [], selector: {disk: ssd}}
steps:
  - create: {node: n1, cpu: 4, taints: "${taints}"}
  - create: [{pod: low, cpu: 3, nodeName: n1}, {pod: top, cpu: 1, priority: 10000, nodeName: n1}]
  - create: {pod: p, cpu: "${cpu}", priority: 1000, spec: {nodeSelector: "${selector}"}}
  - expect: [{pod: p, is: unschedulable}, {pods: {}, is: removed, count: 0}]
  - create: {node: n2, labels: {disk: ssd}}
  - expect: {pod: p, boundTo: n2}
