apiVersion: sched.test/v1
kind: Scenario
id: bind-pod-recreated-mid-bind
title: A bind meant for a deleted pod does not place the pod that took its name
reference: https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/#pod-fault-recovery
steps:
  - create: {pod: p, cpu: 1}
  - expect: {pod: p, is: unschedulable}
  # Some binders annotate the pod first, and so never get to the bind while that write is held.
  - fault: {request: bind, pod: p, do: hold, times: 1, optional: true}
  - fault: {request: {verb: [patch, update], subresource: ""}, pod: p, do: hold, times: 1, optional: true}
  - create: {node: n1, cpu: 1}
  - stays: {pod: p, match: {spec: {nodeName: null}}}
  - delete: {pod: p}
  - create: {pod: p, cpu: 1, spec: {nodeSelector: {disk: ssd}}}
  - release: all
  - stays: {pod: p, match: {spec: {nodeName: null}}}
  - create: {node: n2, labels: {disk: ssd}}
  - expect: {pod: p, boundTo: n2}
  - create: {pod: next, cpu: 1, spec: {nodeSelector: {kubernetes.io/hostname: n1}}}
  - expect: {pod: next, boundTo: n1}
