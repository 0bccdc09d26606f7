apiVersion: sched.test/v1
kind: Scenario
id: throttling-limit-lowered
title: A threshold lowered below what is used refuses new pods, and removes none
requires: [throttling]
reference: docs/throttler.md#rules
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
        threshold: {resourceCounts: {pod: 5}}
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
  - expect: {kind: "${kind}", name: t, match: {status: {throttled: {}}}}
  - create: {pod: "in-${i}", labels: {app: a}, nodeName: n1, count: 2}
  - expect: {kind: "${kind}", name: t, match: {status: {used: {resourceCounts: {pod: 2}}}}}
  - patch: {kind: "${kind}", name: t, merge: {spec: {threshold: {resourceCounts: {pod: 1}}}}}
  - expect: {kind: "${kind}", name: t, match: {status: {throttled: {resourceCounts: {pod: true}}}}}
  - create: {pod: p, labels: {app: a}}
  - expect: {pod: p, is: unschedulable}
  - stays: {pods: {app: a}, is: running, count: 2}
