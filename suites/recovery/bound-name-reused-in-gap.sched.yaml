apiVersion: sched.test/v1
kind: Scenario
id: recovery-bound-name-reused-in-gap
title: A bound pod that was replaced by a namesake on another node while the watch was lost frees its room
reference:
  - https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/#pod-fault-recovery
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
steps:
  - create: [{node: n1, cpu: 4}, {node: n2, cpu: 4}]
  - create: {pod: twin, cpu: 4, nodeName: n1}
  - fault: {watch: pods, do: pause, as: gap}
  - delete: {pod: twin, grace: 0}
  - create: [{pod: twin, cpu: 4, nodeName: n2}, {pod: p, cpu: 4}]
  - fault: {watch: pods, do: expire}
  - release: gap
  - expect: {pod: p, boundTo: n1}
  - stays: {pod: p, boundTo: n1}
