apiVersion: sched.test/v1
kind: Scenario
id: preemption-becomes-possible
title: A pod preempts when the other obstacle on a full node goes
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#preemption
cases:
  taint-removed: {taints: ["busy:NoSchedule"], cpu: 4, change: {patch: {node: n1, merge: {spec: {taints: null}}}}}
  node-grown: {taints: [], cpu: 5, change: {patch: {node: n1, merge: {status: {allocatable: {cpu: 5}}}}}}
steps:
  - create: {node: n1, taints: "${taints}", merge: {status: {allocatable: {cpu: 4}}}}
  - create: {pod: victim, cpu: 4, nodeName: n1}
  - create: {pod: p, cpu: "${cpu}", priority: 1000}
  - expect: {pod: p, is: unschedulable}
  - ${change}
  - expect: {pod: p, boundTo: n1}
