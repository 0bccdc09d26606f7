apiVersion: sched.test/v1
kind: Scenario
id: throttling-all-must-admit
title: A pod is bound only when every throttle that selects it has room
requires: [throttling]
reference:
  - https://github.com/everpeace/kube-throttler
  - docs/throttler.md#rules
cases:
  throttle-first: {first: {kind: Throttle, name: own}, second: {kind: ClusterThrottle, name: wide}}
  cluster-first: {first: {kind: ClusterThrottle, name: wide}, second: {kind: Throttle, name: own}}
steps:
  - create: {node: n1}
  - create:
      apiVersion: schedule.k8s.everpeace.github.com/v1alpha1
      kind: Throttle
      metadata: {name: own}
      spec:
        throttlerName: ${param.throttlerName}
        threshold: {resourceCounts: {pod: 0}}
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
  - expect: {kind: Throttle, name: own, match: {status: {throttled: {}}}}
  - create:
      apiVersion: schedule.k8s.everpeace.github.com/v1alpha1
      kind: ClusterThrottle
      metadata: {name: wide}
      spec:
        throttlerName: ${param.throttlerName}
        threshold: {resourceCounts: {pod: 0}}
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
  - expect: {kind: ClusterThrottle, name: wide, match: {status: {throttled: {}}}}
  - create: {pod: p, labels: {app: a}}
  - expect: {pod: p, is: unschedulable}
  - delete: ${first}
  - stays: {pod: p, is: unbound}
  - delete: ${second}
  - expect: {pod: p, is: bound}
