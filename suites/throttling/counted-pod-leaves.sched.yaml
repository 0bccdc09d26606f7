apiVersion: sched.test/v1
kind: Scenario
id: throttling-counted-pod-leaves
title: A refused pod is bound when a counted pod is deleted or finishes
requires: [throttling, proxy]
reference:
  - https://github.com/everpeace/kube-throttler
  - docs/throttler.md#rules
cases:
  throttle-deleted: {kind: Throttle, change: {delete: {pod: first, grace: 0}}}
  throttle-succeeded: {kind: Throttle, change: {patch: {pod: first, merge: {status: {phase: Succeeded}}}}}
  throttle-failed: {kind: Throttle, change: {patch: {pod: first, merge: {status: {phase: Failed}}}}}
  cluster-deleted: {kind: ClusterThrottle, change: {delete: {pod: first, grace: 0}}}
  cluster-succeeded: {kind: ClusterThrottle, change: {patch: {pod: first, merge: {status: {phase: Succeeded}}}}}
  cluster-failed: {kind: ClusterThrottle, change: {patch: {pod: first, merge: {status: {phase: Failed}}}}}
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
  - create: {pod: first, labels: {app: a}, nodeName: n1, cpu: 2}
  - expect: {kind: "${kind}", name: t, match: {status: {used: {resourceCounts: {pod: 1}}}}}
  - create: {pod: p, labels: {app: a}, cpu: 1}
  - expect: {pod: p, is: unschedulable}
  - ${change}
  - expect: {pod: p, is: bound}
  - expect:
      kind: ${kind}
      name: t
      match:
        status:
          used: {resourceCounts: {pod: 1}, resourceRequests: {cpu: 1}}
