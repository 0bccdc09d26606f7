apiVersion: sched.test/v1
kind: Scenario
id: preemption-retried-after-error
title: A preemption whose first write to the victim fails is made again without outside help
requires: [preemption]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#preemption
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  first-write: {verb: [patch, update, delete, create]}
  removal: {verb: [delete, create]}
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: victim, cpu: 4, nodeName: n1}
  - fault: {request: {verb: "${verb}"}, pod: victim, by: scheduler, do: fail, status: 403, times: 1}
  - create: {pod: p, cpu: 4, priority: 1000}
  - expect: {pod: p, boundTo: n1}
