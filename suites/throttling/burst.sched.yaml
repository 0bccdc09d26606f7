# The binds are held, so that only reservations can keep the last pod out.
apiVersion: sched.test/v1
kind: Scenario
id: throttling-burst
title: Pods that arrive together never overshoot the threshold
requires: [throttling]
reference: docs/throttler.md#rules
always: {pods: {app: a}, is: bound, count: {max: 20}}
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
        threshold: {resourceRequests: {cpu: 1}}
        selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
  - expect: {kind: "${kind}", name: t, match: {status: {throttled: {}}}}
  - fault: {request: bind, do: hold, as: slow}
  - create: {pod: "p${i}", labels: {app: a}, count: 21, cpu: 50m}
  - expect: {requests: bind}
  - stays: {pods: {app: a}}
  - release: slow
  - expect: {pods: {app: a}, is: bound, count: 20}
  - expect:
      kind: ${kind}
      name: t
      match:
        status:
          used: {resourceCounts: {pod: 20}, resourceRequests: {cpu: 1}}
