apiVersion: sched.test/v1
kind: Scenario
id: devices-held-pod-frees-its-device
title: A rival is bound when the held pod that had its device is rejected or deleted
requires: [devices, permit, proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#permit
  - https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#reserve
cases:
  rejected: {ending: [permit: {pod: p, do: reject}]}
  deleted: {ending: [delete: {pod: p}]}
steps:
  - create: {node: n1, devices: 1}
  - create: {pod: p, claims: 1, hold: true}
  - expect: {pod: p, is: held}
  # From here on only the rival may use the node, so the rejected pod can't take the device again.
  - patch: {node: n1, merge: {spec: {taints: [{key: rivals-only, effect: NoSchedule}]}}}
  - create: {pod: rival, claims: 1, spec: {tolerations: [{key: rivals-only, operator: Exists}]}}
  - expect: {pod: rival, is: unschedulable}
  - ${ending}
  - expect: {pod: rival, boundTo: n1}
