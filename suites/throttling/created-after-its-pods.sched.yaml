apiVersion: sched.test/v1
kind: Scenario
id: throttling-created-after-its-pods
title: A new throttle counts the pods that are there, and shows nothing used once they go
requires: [throttling]
reference: https://github.com/everpeace/kube-throttler
cases:
  throttle: {kind: Throttle}
  cluster: {kind: ClusterThrottle}
steps:
  - create: {node: n1}
  - create: {pod: "in-${i}", labels: {app: a}, nodeName: n1, count: 2, cpu: 300m}
  - create:
      apiVersion: schedule.k8s.everpeace.github.com/v1alpha1
      kind: ${kind}
      metadata: {name: t}
      spec:
        throttlerName: ${param.throttlerName}
        threshold: {resourceCounts: {pod: 2}, resourceRequests: {cpu: 1}}
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
  - expect:
      kind: ${kind}
      name: t
      match:
        status:
          used: {resourceCounts: {pod: 2}, resourceRequests: {cpu: 600m}}
  - delete: {pods: {app: a}, grace: 0}
  # Nothing used may be shown as zero, or be left out.
  - expect:
      kind: ${kind}
      name: t
      match:
        status:
          used: {resourceCounts: {pod: &none {$not: {$regex: "[1-9]"}}}, resourceRequests: {cpu: *none}}
