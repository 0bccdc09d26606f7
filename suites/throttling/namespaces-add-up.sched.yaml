apiVersion: sched.test/v1
kind: Scenario
id: throttling-namespaces-add-up
title: A ClusterThrottle adds up the namespaces that it selects
requires: [throttling]
reference:
  - https://github.com/everpeace/kube-throttler
  - docs/throttler.md#rules
steps:
  - create: {node: n1}
  - create: [{namespace: one, labels: {team: x}}, {namespace: two, labels: {team: x}}]
  - create:
      apiVersion: schedule.k8s.everpeace.github.com/v1alpha1
      kind: ClusterThrottle
      metadata: {name: t}
      spec:
        throttlerName: ${param.throttlerName}
        threshold: {resourceCounts: {pod: 2}}
        selector: {selectorTerms: [{namespaceSelector: {matchLabels: {team: x}}}]}
  - expect: {kind: ClusterThrottle, name: t, match: {status: {throttled: {}}}}
  - create: {pod: outsider, labels: {app: a}, cpu: 4}
  - create: {pod: p, labels: {app: a}, namespace: one, cpu: 1}
  - create: {pod: p, labels: {app: a}, namespace: two, cpu: 2}
  - expect:
      kind: ClusterThrottle
      name: t
      match:
        status:
          used: {resourceCounts: {pod: 2}, resourceRequests: {cpu: 3}}
  - create: {pod: third, labels: {app: a}, namespace: one}
  - expect: {pod: third, namespace: one, is: unschedulable}
  - expect: {pod: outsider, is: bound}
