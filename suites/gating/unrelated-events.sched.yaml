apiVersion: sched.test/v1
kind: Scenario
id: gating-unrelated-events
title: No change but the removal of its gate frees a gated pod
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-scheduling-readiness/
cases:
  node-added: {change: {create: {node: n2}}}
  node-relabelled: {change: {patch: {node: n1, merge: {metadata: {labels: {disk: ssd}}}}}}
  bound-pod-deleted: {change: {delete: {pod: other}}}
  own-label-changed: {change: {patch: {pod: p, merge: {metadata: {labels: {tier: web}}}}}}
  own-toleration-added:
    change: {patch: {pod: p, json: [{op: add, path: /spec/tolerations/-, value: {operator: Exists}}]}}
steps:
  - create: {node: n1}
  - create: {pod: other, cpu: 1, nodeName: n1}
  - create: {pod: p, gates: [sched.test/a]}
  - stays: {pod: p, is: unbound}
  - ${change}
  - stays: {pod: p, is: unbound}
  - patch: {pod: p, merge: {spec: {schedulingGates: null}}}
  - expect: {pod: p, is: bound}
