apiVersion: sched.test/v1
kind: Scenario
id: throttling-bind-retried
title: A pod whose bind fails is not kept out by its own reservation
requires: [throttling]
reference:
  - docs/throttler.md#rules
  - https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#reserve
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
  # A 504, because a scheduler may repeat the request after a 500, and never put the pod back in its queue.
  - fault: {request: bind, pod: p, do: fail, status: 504, times: 1}
  - create: {pod: p, labels: {app: a}}
  - expect: {pod: p, is: bound}
  - expect: {kind: "${kind}", name: t, match: {status: {used: {resourceCounts: {pod: 1}}}}}
