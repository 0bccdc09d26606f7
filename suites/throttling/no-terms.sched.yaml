apiVersion: sched.test/v1
kind: Scenario
id: throttling-no-terms
title: A selector without terms selects no pod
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
        selector: {selectorTerms: []}
  - expect: {kind: "${kind}", name: t, match: {status: {throttled: {}}}}
  - create: {pod: p, labels: {app: a}}
  - expect: {pod: p, is: bound}
  - stays: {kind: "${kind}", name: t, match: {status: {used: {resourceCounts: {pod: {$not: {$regex: "[1-9]"}}}}}}}
