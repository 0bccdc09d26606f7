apiVersion: sched.test/v1
kind: Scenario
id: requeue-node-relabelled
title: A pod is bound when a node's labels come to match its node selector
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  label-added: {before: {}}
  label-changed: {before: {disk: hdd}}
steps:
  - create: {node: n1, labels: "${before}"}
  - create: {pod: p, spec: {nodeSelector: {disk: ssd}}}
  - expect: {pod: p, is: unschedulable}
  - patch: {node: n1, merge: {metadata: {labels: {disk: ssd}}}}
  - expect: {pod: p, boundTo: n1}
