apiVersion: sched.test/v1
kind: Scenario
id: throttling-preempts-nothing
title: A pod that its throttle refuses removes no other pod
requires: [throttling, preemption]
reference:
  - docs/throttler.md#rules
  - https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#inter-pod-affinity-on-lower-priority-pods
cases:
  throttle: {kind: Throttle}
  cluster: {kind: ClusterThrottle}
steps:
  - create: {node: n1, cpu: 1}
  - create:
      apiVersion: schedule.k8s.everpeace.github.com/v1alpha1
      kind: ${kind}
      metadata: {name: t}
      spec:
        throttlerName: ${param.throttlerName}
        threshold: {resourceCounts: {pod: 0}}
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
  - expect: {kind: "${kind}", name: t, match: {status: {throttled: {}}}}
  - create: {pod: victim, cpu: 1, nodeName: n1}
  - create: {pod: p, labels: {app: a}, cpu: 1, priority: 100}
  - expect: {pod: p, is: unschedulable}
  - stays: {pod: victim, is: running}
  - patch: {kind: "${kind}", name: t, merge: {spec: {threshold: {resourceCounts: {pod: 1}}}}}
  - expect: [{pod: victim, is: removed}, {pod: p, is: bound}]
