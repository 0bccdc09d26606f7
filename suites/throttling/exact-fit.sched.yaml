apiVersion: sched.test/v1
kind: Scenario
id: throttling-exact-fit
title: A pod may land exactly on the threshold, and the next is refused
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
        threshold: {resourceCounts: {pod: 2}, resourceRequests: {cpu: 1}}
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
  - expect: {kind: "${kind}", name: t, match: {status: {throttled: {}}}}
  - create: {pod: first, labels: {app: a}, cpu: 1}
  - expect: {pod: first, is: bound}
  - expect:
      kind: ${kind}
      name: t
      match:
        status:
          throttled: {resourceCounts: {pod: false}, resourceRequests: {cpu: true}}
  - create: {pod: p, labels: {app: a}, cpu: 1m}
  - expect: {pod: p, is: unschedulable}
