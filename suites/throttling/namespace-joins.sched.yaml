apiVersion: sched.test/v1
kind: Scenario
id: throttling-namespace-joins
title: A namespace that gains a selected label brings its bound pods into the count
requires: [throttling]
reference:
  - https://github.com/everpeace/kube-throttler
  - docs/throttler.md#rules
steps:
  - create: {node: n1}
  - create: {namespace: one}
  - create:
      apiVersion: schedule.k8s.everpeace.github.com/v1alpha1
      kind: ClusterThrottle
      metadata: {name: t}
      spec:
        throttlerName: ${param.throttlerName}
        threshold: {resourceCounts: {pod: 1}}
        selector: {selectorTerms: [{namespaceSelector: {matchLabels: {team: x}}}]}
  - expect: {kind: ClusterThrottle, name: t, match: {status: {throttled: {}}}}
  - create: {pod: first, labels: {app: a}, nodeName: n1, namespace: one}
  - expect: {pod: first, namespace: one, is: running}
  - stays: {kind: ClusterThrottle, name: t, match: {status: {used: {resourceCounts: {pod: {$not: {$regex: "[1-9]"}}}}}}}
  - patch: {namespace: one, merge: {metadata: {labels: {team: x}}}}
  - expect: {kind: ClusterThrottle, name: t, match: {status: {used: {resourceCounts: {pod: 1}}}}}
