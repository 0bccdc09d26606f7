apiVersion: sched.test/v1
kind: Scenario
id: throttling-restart-keeps-limit
title: A restarted throttler still refuses a pod while the threshold is used up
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
  - create: {pod: first, labels: {app: a}}
  - expect: {pod: first, is: bound}
  - expect: {kind: "${kind}", name: t, match: {status: {used: {resourceCounts: {pod: 1}}}}}
  - stop: scheduler
  - create: {pod: p, labels: {app: a}}
  - start: scheduler
  - expect: {pod: p, is: unschedulable}
  - stays: {pod: p, is: unbound}
  - delete: {pod: first, grace: 0}
  - expect: {pod: p, is: bound}
