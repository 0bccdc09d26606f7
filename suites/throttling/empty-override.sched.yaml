apiVersion: sched.test/v1
kind: Scenario
id: throttling-empty-override
title: A live override with an empty threshold lifts every limit
# kube-throttler does this, but the example in its README keeps a limit that no override mentions.
level: should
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
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
        temporaryThresholdOverrides:
          - {threshold: {}}
  - stays: {kind: "${kind}", name: t}
  - create: {pod: p, labels: {app: a}}
  - expect: {pod: p, is: bound}
