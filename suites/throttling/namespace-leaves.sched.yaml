apiVersion: sched.test/v1
kind: Scenario
id: throttling-namespace-leaves
title: A refused pod is bound when its namespace loses the selected label
requires: [throttling, proxy]
reference:
  - https://github.com/everpeace/kube-throttler
  - docs/throttler.md#rules
steps:
  - create: {node: n1}
  - create: {namespace: one, labels: {team: x}}
  - create:
      apiVersion: schedule.k8s.everpeace.github.com/v1alpha1
      kind: ClusterThrottle
      metadata: {name: t}
      spec:
        throttlerName: ${param.throttlerName}
        threshold: {resourceCounts: {pod: 0}}
        selector: {selectorTerms: [{namespaceSelector: {matchLabels: {team: x}}}]}
  - expect: {kind: ClusterThrottle, name: t, match: {status: {throttled: {}}}}
  - create: {pod: p, labels: {app: a}, namespace: one}
  - expect: {pod: p, namespace: one, is: unschedulable}
  - patch: {namespace: one, merge: {metadata: {labels: {team: null}}}}
  - expect: {pod: p, namespace: one, is: bound}
