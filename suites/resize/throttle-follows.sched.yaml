apiVersion: sched.test/v1
kind: Scenario
id: resize-throttle-follows
title: A Throttle counts what a pod holds during a resize, and its quota returns afterwards
requires: [resize, throttling]
k8s: ${k8s}
reference: docs/scheduler.md#what-a-pod-holds
cases:
  shrinking: {k8s: ">=1.33", cpu: 3, first: {pod: user, cpu: 1, until: allocated}, then: {pod: user}}
  growth-taken-back: {k8s: ">=1.33", cpu: 1, first: {pod: user, cpu: 3, until: requested}, then: {pod: user, cpu: 1}}
  # From 1.36, the API server itself refuses such a resize.
  growth-infeasible: {k8s: ">=1.33, <1.36", cpu: 1, first: {pod: user, cpu: 100, until: requested}, then: {pod: user}}
steps:
  - create: {node: n1, cpu: 10}
  - create:
      apiVersion: schedule.k8s.everpeace.github.com/v1alpha1
      kind: Throttle
      metadata: {name: t}
      spec:
        throttlerName: ${param.throttlerName}
        threshold: {resourceRequests: {cpu: 4}}
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
  - expect: {kind: Throttle, name: t, match: {status: {throttled: {}}}}
  - create: {pod: user, cpu: "${cpu}", labels: {app: a}}
  - expect: {pod: user, is: running}
  - resize: ${first}
  - create: {node: n2}
  - create: {pod: p, cpu: 2, labels: {app: a}}
  - expect: {pod: p, is: unschedulable}
  - resize: ${then}
  - expect:
      - {pod: p, is: bound}
      - {kind: Throttle, name: t, match: {status: {used: {resourceRequests: {cpu: 3}}}}}
