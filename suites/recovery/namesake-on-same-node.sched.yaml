apiVersion: sched.test/v1
kind: Scenario
id: recovery-namesake-on-same-node
title: A pod is bound when the pod in its way was replaced by a harmless namesake while the watch was lost
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/#pod-fault-recovery
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
steps:
  - create: {node: n1}
  - create: {pod: twin, nodeName: n1, spec: &port {containers: [{ports: [{containerPort: 80, hostPort: 8080}]}]}}
  - create: {pod: p, spec: *port}
  - expect: {pod: p, is: unschedulable}
  - fault: {watch: pods, do: pause, as: gap}
  - delete: {pod: twin, grace: 0}
  - create: {pod: twin, nodeName: n1}
  - fault: {watch: pods, do: expire}
  - release: gap
  - expect: {pod: p, boundTo: n1}
