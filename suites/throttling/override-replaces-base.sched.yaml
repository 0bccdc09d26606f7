apiVersion: sched.test/v1
kind: Scenario
id: throttling-override-replaces-base
title: A live override replaces the whole threshold, so what it leaves out has no limit
# kube-throttler does this, but the example in its README keeps a limit that no override mentions.
level: should
requires: [throttling]
reference: docs/throttler.md#rules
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
        threshold: {resourceCounts: {pod: 1}, resourceRequests: {cpu: 1}}
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
        temporaryThresholdOverrides:
          - {begin: "${now-1h}", end: "${now+1h}", threshold: {resourceRequests: {cpu: 2}}}
  - expect:
      kind: ${kind}
      name: t
      match:
        status:
          calculatedThreshold: {threshold: {$exact: {resourceRequests: {cpu: 2}}}}
  - create: {pod: "in-${i}", labels: {app: a}, count: 2, cpu: 1}
  - expect: {pods: {app: a}, is: bound}
  - create: {pod: p, labels: {app: a}, cpu: 1}
  - expect: {pod: p, is: unschedulable}
