apiVersion: sched.test/v1
kind: Scenario
id: throttling-terminating-pod-counts
title: A pod keeps its share until it is gone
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
        threshold: {resourceCounts: {pod: 1}}
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
  - expect: {kind: "${kind}", name: t, match: {status: {throttled: {}}}}
  - create: {pod: first, labels: {app: a}, nodeName: n1, annotations: {sched.test/agent: "off"}}
  - expect: {kind: "${kind}", name: t, match: {status: {used: {resourceCounts: {pod: 1}}}}}
  - delete: {pod: first, grace: 600}
  - create: {pod: p, labels: {app: a}}
  - stays: {pod: p, is: unbound}
  - delete: {pod: first, grace: 0}
  - expect: {pod: p, is: bound}
