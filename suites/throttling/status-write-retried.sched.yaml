# The pod is never started, so no second change can bring on a second write.
apiVersion: sched.test/v1
kind: Scenario
id: throttling-status-write-retried
title: The status comes right after a failed write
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
        threshold: {resourceCounts: {pod: 2}}
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
  - expect: {kind: "${kind}", name: t, match: {status: {throttled: {}}}}
  - stays: {kind: "${kind}", name: t, match: {status: {used: {resourceCounts: {pod: {$not: {$regex: "[1-9]"}}}}}}}
  - fault:
      request: {verb: [update, patch], resource: "${resource}", subresource: status}
      do: fail
      times: 1
  - create: {pod: first, labels: {app: a}, nodeName: n1, annotations: {sched.test/agent: "off"}}
  - expect: {kind: "${kind}", name: t, match: {status: {used: {resourceCounts: {pod: 1}}}}}
