apiVersion: sched.test/v1
kind: Scenario
id: throttling-waiting-pod-uncounted
title: A pod that has no node uses none of the threshold
requires: [throttling]
reference:
  - https://github.com/everpeace/kube-throttler
  - docs/throttler.md#rules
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
        threshold: {resourceCounts: {pod: 1}}
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
  - expect: {kind: "${kind}", name: t, match: {status: {throttled: {}}}}
  - create: {pod: homeless, labels: {app: a}, spec: {nodeSelector: {disk: none}}}
  - expect: {pod: homeless, is: unschedulable}
  - create: {pod: p, labels: {app: a}, cpu: 1}
  - expect: {pod: p, is: bound}
  - expect:
      kind: ${kind}
      name: t
      match:
        status:
          used: {resourceCounts: {pod: 1}, resourceRequests: {cpu: 1}}
