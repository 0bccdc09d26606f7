apiVersion: sched.test/v1
kind: Scenario
id: throttling-restart-with-late-list
title: A restarted throttler binds nothing before it has read the throttles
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
  - stop: scheduler
  - create: {pod: p, labels: {app: a}}
  - fault: {request: {verb: list, resource: "${resource}"}, do: hold, as: late}
  - start: scheduler
  - expect: {requests: {verb: list, resource: "${resource}"}}
  - stays: {pod: p, is: unbound}
  - release: late
  - expect: {pod: p, is: unschedulable}
