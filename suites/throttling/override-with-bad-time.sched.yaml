apiVersion: sched.test/v1
kind: Scenario
id: throttling-override-with-bad-time
title: An override whose time is unreadable is skipped, and the others apply
requires: [throttling]
reference: docs/throttler.md#rules
cases:
  throttle-begin:
    kind: Throttle
    bad: {begin: tomorrow, threshold: {resourceCounts: {pod: 9}}}
  throttle-end:
    kind: Throttle
    bad: {end: "2999-01-01", threshold: {resourceCounts: {pod: 9}}}
  cluster-begin:
    kind: ClusterThrottle
    bad: {begin: tomorrow, threshold: {resourceCounts: {pod: 9}}}
  cluster-end:
    kind: ClusterThrottle
    bad: {end: "2999-01-01", threshold: {resourceCounts: {pod: 9}}}
steps:
  - create:
      apiVersion: schedule.k8s.everpeace.github.com/v1alpha1
      kind: ${kind}
      metadata: {name: t}
      spec:
        throttlerName: ${param.throttlerName}
        threshold: {resourceCounts: {pod: 1}}
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
        temporaryThresholdOverrides:
          - ${bad}
          - {threshold: {resourceCounts: {pod: 2}}}
  - expect:
      kind: ${kind}
      name: t
      match:
        status:
          calculatedThreshold:
            threshold: {resourceCounts: {pod: 2}}
