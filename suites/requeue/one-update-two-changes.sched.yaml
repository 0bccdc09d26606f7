apiVersion: sched.test/v1
kind: Scenario
id: requeue-one-update-two-changes
title: A pod is bound when the change that it needs shares a node update with another
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  needs-the-taint-gone: {spec: {}}
  needs-the-label: {spec: {nodeSelector: {disk: ssd}, tolerations: [{key: busy, operator: Exists}]}}
steps:
  - create: {node: n1, taints: ["busy:NoSchedule"]}
  - create: {pod: p, spec: "${spec}"}
  - expect: {pod: p, is: unschedulable}
  - patch: {node: n1, merge: {metadata: {labels: {disk: ssd}}, spec: {taints: null}}}
  - expect: {pod: p, boundTo: n1}
