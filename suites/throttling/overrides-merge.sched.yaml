apiVersion: sched.test/v1
kind: Scenario
id: throttling-overrides-merge
title: Among live overrides the first to limit a resource wins, and past and future ones count for nothing
requires: [throttling]
reference: https://github.com/everpeace/kube-throttler#temporary-threshold-overrides
cases:
  throttle: {kind: Throttle}
  cluster: {kind: ClusterThrottle}
steps:
  - create:
      apiVersion: schedule.k8s.everpeace.github.com/v1alpha1
      kind: ${kind}
      metadata: {name: t}
      spec:
        throttlerName: ${param.throttlerName}
        threshold: {resourceRequests: {cpu: 3}}
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
        temporaryThresholdOverrides:
          - {end: "${now-1h}", threshold: {resourceRequests: {cpu: 7}}}
          - {begin: "${now+1h}", threshold: {resourceCounts: {pod: 9}, resourceRequests: {cpu: 9}}}
          - {threshold: {resourceRequests: {cpu: 5}}}
          - {begin: "${now-1h}", threshold: {resourceRequests: {cpu: 1, memory: 8Gi}}}
  - expect:
      kind: ${kind}
      name: t
      match:
        status:
          calculatedThreshold: {threshold: {$exact: {resourceRequests: {cpu: 5, memory: 8Gi}}}}
