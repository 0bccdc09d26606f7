apiVersion: sched.test/v1
kind: Scenario
id: throttling-says-bad-time
title: An override whose time is unreadable is named in the status
level: should
requires: [throttling]
reference: https://github.com/everpeace/kube-throttler
cases:
  throttle-begin:
    kind: Throttle
    word: Begin
    bad: {begin: tomorrow, threshold: {resourceCounts: {pod: 9}}}
  throttle-end:
    kind: Throttle
    word: End
    bad: {end: "2999-01-01", threshold: {resourceCounts: {pod: 9}}}
  cluster-begin:
    kind: ClusterThrottle
    word: Begin
    bad: {begin: tomorrow, threshold: {resourceCounts: {pod: 9}}}
  cluster-end:
    kind: ClusterThrottle
    word: End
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
  - expect:
      kind: ${kind}
      name: t
      match:
        status:
          calculatedThreshold:
            messages: [{$regex: "^index 0: Failed to parse ${word}"}]
