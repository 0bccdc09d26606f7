apiVersion: sched.test/v1
kind: Scenario
id: bind-failure-leaks-nothing
title: A pod whose binds failed leaves nothing reserved when it is deleted
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/#scheduling
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  cpu: {node: {cpu: 1}, spec: {containers: [{resources: {requests: {cpu: 1}}}]}}
  pod-count: {node: {pods: 1}, spec: {}}
  host-port: {node: {}, spec: {containers: [{ports: [{containerPort: 80, hostPort: 8080}]}]}}
steps:
  - create: {node: n1, resources: "${node}"}
  - fault: {request: bind, pod: p, do: fail}
  - create: {pod: p, spec: "${spec}"}
  - expect: {requests: bind, pod: p}
  - stays: {pod: p}  # The scheduler has dealt with the error before it hears of the deletion.
  - delete: {pod: p}
  - create: {pod: next, spec: "${spec}"}
  - expect: {pod: next, boundTo: n1}
