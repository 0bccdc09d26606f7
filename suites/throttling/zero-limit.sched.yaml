apiVersion: sched.test/v1
kind: Scenario
id: throttling-zero-limit
title: A limit of no pods refuses every pod
level: ${level}
requires: [throttling]
reference: https://github.com/everpeace/kube-throttler
cases:
  throttle-zero: {level: must, kind: Throttle, threshold: {resourceCounts: {pod: 0}}}
  # kube-throttler reads a missing number as zero, which its README does not say.
  throttle-empty: {level: should, kind: Throttle, threshold: {resourceCounts: {}}}
  cluster-zero: {level: must, kind: ClusterThrottle, threshold: {resourceCounts: {pod: 0}}}
  cluster-empty: {level: should, kind: ClusterThrottle, threshold: {resourceCounts: {}}}
steps:
  - create: {node: n1}
  - create:
      apiVersion: schedule.k8s.everpeace.github.com/v1alpha1
      kind: ${kind}
      metadata: {name: t}
      spec:
        throttlerName: ${param.throttlerName}
        threshold: "${threshold}"
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
  - expect: {kind: "${kind}", name: t, match: {status: {throttled: {}}}}
  - create: {pod: p, labels: {app: a}}
  - expect: {pod: p, is: unschedulable}
  - patch: {kind: "${kind}", name: t, merge: {spec: {threshold: {resourceCounts: {pod: 1}}}}}
  - expect: {pod: p, is: bound}
