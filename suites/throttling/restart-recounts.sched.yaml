apiVersion: sched.test/v1
kind: Scenario
id: throttling-restart-recounts
title: A restarted throttler notices what was freed while it was stopped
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
  - create: {pod: first, labels: {app: a}, nodeName: n1}
  - expect: {kind: "${kind}", name: t, match: {status: {used: {resourceCounts: {pod: 1}}}}}
  - create: {pod: p, labels: {app: a}}
  - expect: {pod: p, is: unschedulable}
  - stop: scheduler
  - patch: {pod: first, merge: {status: {phase: Succeeded}}}
  - start: scheduler
  - expect: {pod: p, is: bound}
