apiVersion: sched.test/v1
kind: Scenario
id: recovery-watch-lags
title: A pod that arrives before the watch has reported its node is bound when it does
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/#scheduling
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
steps:
  - create: {node: small, cpu: 1}
  - fault: {watch: nodes, do: pause, as: lag}
  - create: [{node: n1}, {pod: p, cpu: 2}]
  - stays: {pod: p}
  - release: lag
  - expect: {pod: p, boundTo: n1}
