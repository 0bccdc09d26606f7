apiVersion: sched.test/v1
kind: Scenario
id: throttling-basic
title: A pod that asks for more than a Throttle allows is refused, and one that asks for less is bound
requires: [throttling]
reference: https://github.com/everpeace/kube-throttler
steps:
  - create: {node: n1}
  - create:
      apiVersion: schedule.k8s.everpeace.github.com/v1alpha1
      kind: Throttle
      metadata: {name: t}
      spec:
        throttlerName: ${param.throttlerName}
        threshold: {resourceRequests: {cpu: 2}}
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
  - expect: {kind: Throttle, name: t, match: {status: {throttled: {}}}}
  - create: {pod: control, labels: {app: a}, cpu: 1}
  - expect: {pod: control, is: bound}
  - create: {pod: p, labels: {app: a}, cpu: 8}
  - expect: {pod: p, is: unschedulable}
