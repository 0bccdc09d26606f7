apiVersion: sched.test/v1
kind: Scenario
id: throttling-pod-gone-in-gap
title: A counted pod that is deleted while the watch is lost frees its share
requires: [throttling]
reference:
  - https://github.com/everpeace/kube-throttler#throttle-crd
  - https://github.com/kubernetes/community/blob/main/contributors/devel/sig-api-machinery/controllers.md#guidelines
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
  - create: {pod: first, labels: {app: a}, nodeName: n1, cpu: 2}
  - expect: {kind: "${kind}", name: t, match: {status: {used: {resourceCounts: {pod: 1}}}}}
  - create: {pod: p, labels: {app: a}, cpu: 1}
  - expect: {pod: p, is: unschedulable}
  - fault: {watch: pods, do: pause, as: gap}
  - delete: {pod: first, grace: 0}
  - fault: {watch: pods, do: expire}
  - release: gap
  - expect: {pod: p, is: bound}
  - expect:
      kind: ${kind}
      name: t
      match:
        status:
          used: {resourceCounts: {pod: 1}, resourceRequests: {cpu: 1}}
