apiVersion: sched.test/v1
kind: Scenario
id: throttling-throttle-gone-in-gap
title: A throttle that is deleted while the watch is lost refuses no more pods
requires: [throttling]
reference:
  - https://github.com/everpeace/kube-throttler#throttle-crd
  - https://github.com/kubernetes/community/blob/main/contributors/devel/sig-api-machinery/controllers.md#guidelines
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
        threshold: {resourceCounts: {pod: 0}}
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
  - expect: {kind: "${kind}", name: t, match: {status: {throttled: {}}}}
  - create: {pod: p, labels: {app: a}}
  - expect: {pod: p, is: unschedulable}
  - fault: {watch: "${resource}", do: pause, as: gap}
  - delete: {kind: "${kind}", name: t}
  - fault: {watch: "${resource}", do: expire}
  - release: gap
  - expect: {pod: p, is: bound}
