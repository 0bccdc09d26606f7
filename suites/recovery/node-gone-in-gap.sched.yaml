apiVersion: sched.test/v1
kind: Scenario
id: recovery-node-gone-in-gap
title: A node that was deleted while the watch was lost gets no pod after the new list
reference:
  - https://kubernetes.io/docs/reference/using-api/api-concepts/#efficient-detection-of-changes
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
steps:
  - create: {node: gone, labels: {disk: ssd}}
  - create: {pod: probe, spec: {nodeSelector: {kubernetes.io/hostname: new}}}
  - expect: {pod: probe, is: unschedulable}
  - fault: {watch: nodes, do: pause, as: gap}
  - delete: {node: gone}
  - create: {node: new}
  - fault: {watch: nodes, do: expire}
  - release: gap
  # The probe's bind shows that the new list has been applied.
  - expect: {pod: probe, boundTo: new}
  - create: {pod: p, spec: {nodeSelector: {disk: ssd}}}
  - expect: {pod: p, is: unschedulable}
