apiVersion: sched.test/v1
kind: Scenario
id: throttling-failed-bind-frees-share
title: A failed bind gives the pod's share to a rival
requires: [throttling]
reference:
  - docs/throttler.md#rules
  - https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#reserve
cases:
  throttle: {kind: Throttle}
  cluster: {kind: ClusterThrottle}
steps:
  - create: [{node: n1, labels: {for: loser}}, {node: n2}]
  - create:
      apiVersion: schedule.k8s.everpeace.github.com/v1alpha1
      kind: ${kind}
      metadata: {name: t}
      spec:
        throttlerName: ${param.throttlerName}
        threshold: {resourceCounts: {pod: 1}}
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
  - expect: {kind: "${kind}", name: t, match: {status: {throttled: {}}}}
  - fault: {request: bind, pod: loser, do: hold, times: 1, as: slow}
  - create: {pod: loser, labels: {app: a}, spec: {nodeSelector: {for: loser}}}
  - expect: {requests: bind, pod: loser}
  - create: {pod: rival, labels: {app: a}}
  - stays: {pod: rival, is: unbound}
  - patch: {node: n1, merge: {metadata: {labels: {for: null}}}}
  # A scheduler may send the same bind again.
  - fault: {request: bind, pod: loser, do: fail, optional: true}
  - release: {fault: slow, do: fail}
  - expect: {pod: rival, is: bound}
  - expect: {kind: "${kind}", name: t, match: {status: {used: {resourceCounts: {pod: 1}}}}}
