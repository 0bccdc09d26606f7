apiVersion: sched.test/v1
kind: Scenario
id: throttling-namespace-seen-late
title: A pod whose namespace the throttler has yet to see does not slip past a ClusterThrottle
requires: [throttling]
reference:
  - https://github.com/everpeace/kube-throttler#throttle-crd
  - https://github.com/kubernetes/community/blob/main/contributors/devel/sig-api-machinery/controllers.md#guidelines
steps:
  - create: {node: n1}
  - create:
      apiVersion: schedule.k8s.everpeace.github.com/v1alpha1
      kind: ClusterThrottle
      metadata: {name: t}
      spec:
        throttlerName: ${param.throttlerName}
        threshold: {resourceCounts: {pod: 0}}
        selector: {selectorTerms: [{namespaceSelector: {matchLabels: {team: x}}}]}
  - expect: {kind: ClusterThrottle, name: t, match: {status: {throttled: {}}}}
  - fault: {watch: namespaces, do: pause, as: lag}
  - create: {namespace: one, labels: {team: x}}
  - create: {pod: p, labels: {app: a}, namespace: one}
  - stays: {pod: p, namespace: one, is: unbound}
  - release: lag
  - expect: {pod: p, namespace: one, is: unschedulable}
  - delete: {kind: ClusterThrottle, name: t}
  - expect: {pod: p, namespace: one, is: bound}
