apiVersion: sched.test/v1
kind: Scenario
id: recovery-waiting-name-reused-in-gap
title: A pod that took a name while the watch was lost is scheduled in its own right
reference:
  - https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/#pod-fault-recovery
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  of-a-waiting-pod: {first: {pod: twin, cpu: 2}, state: unschedulable}
  of-a-choosy-pod: {first: {pod: twin, spec: {nodeSelector: {disk: ssd}}}, state: unschedulable}
  of-a-bound-pod: {first: {pod: twin, cpu: 1}, state: bound}
steps:
  - create: {node: n1, cpu: 1}
  - create: ${first}
  - expect: {pod: twin, is: "${state}"}
  - fault: {watch: pods, do: pause, as: gap}
  - delete: {pod: twin, grace: 0}
  - create: {pod: twin, cpu: 1}
  - fault: {watch: pods, do: expire}
  - release: gap
  - expect: {pod: twin, boundTo: n1}
