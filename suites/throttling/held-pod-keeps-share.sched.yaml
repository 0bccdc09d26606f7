apiVersion: sched.test/v1
kind: Scenario
id: throttling-held-pod-keeps-share
title: A pod that waits at Permit keeps its share
requires: [throttling, permit]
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
        threshold: {resourceCounts: {pod: 1}}
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
  - expect: {kind: "${kind}", name: t, match: {status: {throttled: {}}}}
  - create: {pod: held, labels: {app: a}, hold: true}
  - expect: {pod: held, is: held}
  - create: {pod: p, labels: {app: a}}
  - expect: {pod: p, is: unschedulable}
  - permit: {pod: held, do: allow}
  - expect: {pod: held, is: bound}
  - stays: {pod: p, is: unbound}
  - delete: {pod: held, grace: 0}
  - expect: {pod: p, is: bound}
