apiVersion: sched.test/v1
kind: Scenario
id: throttling-rejected-pod-frees-share
title: A rejection at Permit gives the pod's share to a rival
requires: [throttling, permit, proxy]
reference:
  - docs/throttler.md#rules
  - https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#reserve
cases:
  throttle: {kind: Throttle}
  cluster: {kind: ClusterThrottle}
steps:
  - create: [{node: n1, labels: {for: held}}, {node: n2}]
  - create:
      apiVersion: schedule.k8s.everpeace.github.com/v1alpha1
      kind: ${kind}
      metadata: {name: t}
      spec:
        throttlerName: ${param.throttlerName}
        threshold: {resourceCounts: {pod: 1}}
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
  - expect: {kind: "${kind}", name: t, match: {status: {throttled: {}}}}
  - create: {pod: held, labels: {app: a}, hold: true, spec: {nodeSelector: {for: held}}}
  - expect: {pod: held, is: held}
  - create: {pod: rival, labels: {app: a}}
  - expect: {pod: rival, is: unschedulable}
  - patch: {node: n1, merge: {metadata: {labels: {for: null}}}}
  - permit: {pod: held, do: reject}
  - expect: {pod: rival, is: bound}
  - expect: {kind: "${kind}", name: t, match: {status: {used: {resourceCounts: {pod: 1}}}}}
