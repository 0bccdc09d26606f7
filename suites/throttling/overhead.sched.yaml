apiVersion: sched.test/v1
kind: Scenario
id: throttling-overhead
title: A pod's overhead is part of its amount
requires: [throttling]
reference: docs/throttler.md#rules
cases:
  throttle: {kind: Throttle}
  cluster: {kind: ClusterThrottle}
steps:
  - create: {node: n1}
  - create:
      apiVersion: node.k8s.io/v1
      kind: RuntimeClass
      metadata: {name: "${namespace}"}
      handler: sandbox
      overhead: {podFixed: {cpu: 250m}}
  - create:
      apiVersion: schedule.k8s.everpeace.github.com/v1alpha1
      kind: ${kind}
      metadata: {name: t}
      spec:
        throttlerName: ${param.throttlerName}
        threshold: {resourceRequests: {cpu: 1}}
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
  - expect: {kind: "${kind}", name: t, match: {status: {throttled: {}}}}
  - create: {pod: p, labels: {app: a}, cpu: 500m, spec: {runtimeClassName: "${namespace}"}}
  - expect: {pod: p, is: bound}
  - expect: {kind: "${kind}", name: t, match: {status: {used: {resourceRequests: {cpu: 750m}}}}}
