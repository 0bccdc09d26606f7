# Nothing changes in the cluster when the time comes, so only a timer can act on it.
apiVersion: sched.test/v1
kind: Scenario
id: throttling-override-begins
title: A refused pod is bound when an override begins, and no sooner
requires: [throttling]
reference: https://github.com/everpeace/kube-throttler#temporary-threshold-overrides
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
  - patch:
      kind: ${kind}
      name: t
      merge:
        spec:
          temporaryThresholdOverrides: [{begin: "${now+1h}", threshold: {resourceCounts: {pod: 2}}}]
  - stays: {pod: p, is: unbound}
  - patch:
      kind: ${kind}
      name: t
      merge:
        spec:
          temporaryThresholdOverrides: [{begin: "${now+3s}", threshold: {resourceCounts: {pod: 2}}}]
  - expect: {pod: p, is: bound, within: 20s}
  - expect:
      kind: ${kind}
      name: t
      match:
        status:
          calculatedThreshold: {threshold: {$exact: {resourceCounts: {pod: 2}}}}
