apiVersion: sched.test/v1
kind: Scenario
id: preemption-waits-for-victim
title: A victim gets its grace period, and the preemptor waits for it to go
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#graceful-termination-of-preemption-victims
steps:
  - create: {node: n1, cpu: 4}
  - create:
      pod: victim
      cpu: 4
      nodeName: n1
      annotations: {sched.test/agent: "off"}
      spec: {terminationGracePeriodSeconds: 600}
  - create: {pod: p, cpu: 4, priority: 1000}
  - expect: {pod: victim, match: {metadata: {deletionGracePeriodSeconds: 600}}}
  - stays: [{pod: p, is: unbound}, {pod: victim, is: terminating}]
  - delete: {pod: victim, grace: 0}
  - expect: {pod: p, boundTo: n1}
