apiVersion: sched.test/v1
kind: Scenario
id: preemption-nominated-node-lost
title: A pod whose nominated node is lost to it preempts on another
# Its victim's going is a later chance to wake.
level: should
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/
cases:
  deleted: {change: {delete: {node: "${victim.spec.nodeName}"}}}
  cordoned: {change: {patch: {node: "${victim.spec.nodeName}", merge: {spec: {unschedulable: true}}}}}
steps:
  - create: {node: "n${i}", count: 2, cpu: 4}
  - create:
      pod: "victim-${i}"
      count: 2
      cpu: 4
      labels: {role: victim}
      nodeName: "n${i}"
      annotations: {sched.test/agent: "off"}
  - create: {pod: p, cpu: 4, priority: 1000}
  - expect: {pods: {role: victim}, is: terminating, count: 1, as: victim}
  - ${change}
  - expect: {pods: {role: victim}, is: terminating}
