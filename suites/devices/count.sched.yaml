apiVersion: sched.test/v1
kind: Scenario
id: devices-count
title: A pod that needs three devices gets exactly three, all on one node
requires: [devices]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#ExactDeviceRequest
cases:
  one-request: {claims: 3}
  two-requests: {claims: {requests: [2, 1]}}
  two-claims: {claims: [1, 2]}
steps:
  - create: [{node: n1, devices: 2}, {node: n2, devices: 4}]
  - create: {pod: p, claims: "${claims}"}
  - expect: {pod: p, boundTo: n2}
  # Three devices are left, but no node has them all.
  - create: {pod: too-big, claims: "${claims}"}
  - expect: {pod: too-big, is: unschedulable}
  - create: {pod: last, claims: 1, spec: {nodeSelector: {kubernetes.io/hostname: n2}}}
  - expect: {pod: last, boundTo: n2}
