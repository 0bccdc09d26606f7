apiVersion: sched.test/v1
kind: Scenario
id: throttling-invalid-selector
title: A throttle with an invalid selector does not keep other pods from being bound
requires: [throttling]
reference: docs/throttler.md#rules
cases:
  throttle: {kind: Throttle}
  cluster: {kind: ClusterThrottle}
steps:
  - create: {node: n1}
  - create:
      apiVersion: schedule.k8s.everpeace.github.com/v1alpha1
      kind: ${kind}
      metadata: {name: t}
      spec:
        throttlerName: ${param.throttlerName}
        threshold: {resourceCounts: {pod: 0}}
        selector:
          selectorTerms:
            - podSelector: {matchExpressions: [{key: app, operator: Resembles, values: [a]}]}
  - stays: {kind: "${kind}", name: t}
  - create: {pod: p, labels: {app: b}}
  - expect: {pod: p, is: bound}
