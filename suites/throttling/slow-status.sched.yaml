apiVersion: sched.test/v1
kind: Scenario
id: throttling-slow-status
title: A bound pod counts even while the status that shows it is held up
requires: [throttling]
reference: docs/throttler.md#rules
cases:
  throttle: {kind: Throttle, resource: throttles}
  cluster: {kind: ClusterThrottle, resource: clusterthrottles}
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
  - stays: {kind: "${kind}", name: t, match: {status: {used: {resourceCounts: {pod: {$not: {$regex: "[1-9]"}}}}}}}
  - fault:
      request: {verb: [update, patch], resource: "${resource}", subresource: status}
      do: hold
      as: slow
  - create: {pod: first, labels: {app: a}}
  - expect: {pod: first, is: bound}
  - create: {pod: p, labels: {app: a}}
  - expect: {pod: p, is: unschedulable}
  - release: slow
  - expect: {kind: "${kind}", name: t, match: {status: {used: {resourceCounts: {pod: 1}}}}}
  - stays: {pod: p, is: unbound}
