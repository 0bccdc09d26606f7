apiVersion: sched.test/v1
kind: Scenario
id: bind-failure-wakes-rival
title: A rival that was waiting for a pod's room is bound when that pod's bind fails
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/#scheduling
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
steps:
  - create: {node: n1, cpu: 1}
  - fault: {request: bind, pod: p, do: hold, as: slow}
  - create: {pod: p, cpu: 1}
  - expect: {requests: bind, pod: p}
  # From here on only the rival may use the node, so the first pod can't take it again.
  - patch: {node: n1, merge: {spec: {taints: [{key: rivals-only, effect: NoSchedule}]}}}
  - create: {pod: rival, cpu: 1, spec: {tolerations: [{key: rivals-only, operator: Exists}]}}
  - stays: {pod: rival, is: unbound}
  - fault: {request: bind, pod: p, do: fail, optional: true}
  - release: {fault: slow, do: fail}
  - expect: {pod: rival, boundTo: n1}
