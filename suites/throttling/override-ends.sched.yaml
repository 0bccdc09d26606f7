apiVersion: sched.test/v1
kind: Scenario
id: throttling-override-ends
title: The usual threshold returns when an override ends, and bound pods stay
requires: [throttling]
reference: https://github.com/everpeace/kube-throttler#temporary-threshold-overrides
always: {pods: {app: a}, is: removed, count: 0}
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
        temporaryThresholdOverrides:
          - {end: "${now+1h}", threshold: {resourceCounts: {pod: 3}}}
  - expect: {kind: "${kind}", name: t, match: {status: {throttled: {}}}}
  - create: {pod: "in-${i}", labels: {app: a}, count: 2}
  - expect: {pods: {app: a}, is: bound}
  - expect: {kind: "${kind}", name: t, match: {status: {used: {resourceCounts: {pod: 2}}}}}
  - patch:
      kind: ${kind}
      name: t
      merge:
        spec:
          temporaryThresholdOverrides: [{end: "${now+3s}", threshold: {resourceCounts: {pod: 3}}}]
  - expect:
      kind: ${kind}
      name: t
      match: {status: {calculatedThreshold: {threshold: {resourceCounts: {pod: 1}}}}}
      within: 20s
  - create: {pod: p, labels: {app: a}}
  - expect: {pod: p, is: unschedulable}
