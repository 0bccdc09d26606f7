apiVersion: sched.test/v1
kind: Scenario
id: throttling-gated-pod
title: A gated pod uses none of the threshold, and must pass it when its gate goes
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
  - create: {pod: gated, labels: {app: a}, gates: [sched.test/a]}
  - create: {pod: p, labels: {app: a}}
  - expect: {pod: p, is: bound}
  - patch: {pod: gated, merge: {spec: {schedulingGates: null}}}
  - expect: {pod: gated, is: unschedulable}
  - delete: {pod: p, grace: 0}
  - expect: {pod: gated, is: bound}
