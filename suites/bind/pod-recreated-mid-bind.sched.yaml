apiVersion: sched.test/v1
kind: Scenario
id: bind-pod-recreated-mid-bind
title: A bind meant for a deleted pod does not place the pod that took its name
reference: https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/#pod-fault-recovery
steps:
  - create: {node: n1, cpu: 1}
  - fault: {request: bind, pod: p, do: hold, times: 1, as: slow}
  - create: {pod: p, cpu: 1}
  - expect: {requests: bind, pod: p}
  - delete: {pod: p}
  - create: {pod: p, cpu: 1, spec: {nodeSelector: {disk: ssd}}}
  - release: slow
  - stays: {pod: p, match: {spec: {nodeName: null}}}
  # Some binders annotate a pod before they bind it. This time, whichever write comes first is held.
  - create: {pod: q, cpu: 1, spec: {nodeSelector: {disk: hdd}}}
  - expect: {pod: q, is: unschedulable}
  - fault: {request: bind, pod: q, do: hold, times: 1, optional: true}
  - fault: {request: {verb: [patch, update], subresource: ""}, pod: q, do: hold, times: 1, optional: true}
  - create: {node: n2, cpu: 1, labels: {disk: hdd}}
  - stays: {pod: q, match: {spec: {nodeName: null}}}
  - delete: {pod: q}
  - create: {pod: q, cpu: 1, spec: {nodeSelector: {disk: ssd}}}
  - release: all
  - stays: {pod: q, match: {spec: {nodeName: null}}}
  - create: {node: n3, cpu: 2, labels: {disk: ssd}}
  - expect: [{pod: p, boundTo: n3}, {pod: q, boundTo: n3}]
  - create: {pod: next, cpu: 1, spec: {nodeSelector: {kubernetes.io/hostname: n1}}}
  - expect: {pod: next, boundTo: n1}
