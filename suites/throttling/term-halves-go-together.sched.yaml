apiVersion: sched.test/v1
kind: Scenario
id: throttling-term-halves-go-together
title: A pod must match a term's namespace and that same term's labels
requires: [throttling]
reference: docs/throttler.md#rules
steps:
  - create: {node: n1}
  - create: [{namespace: one, labels: {team: x}}, {namespace: two, labels: {team: y}}]
  - create:
      apiVersion: schedule.k8s.everpeace.github.com/v1alpha1
      kind: ClusterThrottle
      metadata: {name: t}
      spec:
        throttlerName: ${param.throttlerName}
        threshold: {resourceCounts: {pod: 0}}
        selector:
          selectorTerms:
            - {namespaceSelector: {matchLabels: {team: x}}, podSelector: {matchLabels: {app: a}}}
            - {namespaceSelector: {matchLabels: {team: y}}, podSelector: {matchLabels: {app: b}}}
  - expect: {kind: ClusterThrottle, name: t, match: {status: {throttled: {}}}}
  - create: {pod: crossed, labels: {app: b}, namespace: one}
  - expect: {pod: crossed, namespace: one, is: bound}
  - create: {pod: p, labels: {app: a}, namespace: one}
  - expect: {pod: p, namespace: one, is: unschedulable}
