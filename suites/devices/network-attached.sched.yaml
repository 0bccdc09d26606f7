apiVersion: sched.test/v1
kind: Scenario
id: devices-network-attached
title: A device that several nodes can reach goes to one claim, which pods on any of them can share
requires: [devices]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#ResourceSliceSpec
cases:
  all-nodes: {where: {}}
  selected-nodes: {where: {rack: a}}
steps:
  - create: {node: "n${i}", count: 2, labels: {rack: a}}
  - create: {slice: fabric, nodeSelector: "${where}", devices: 1}
  - create: {claim: shared}
  - create: {pod: first, claims: shared, spec: {nodeSelector: {kubernetes.io/hostname: n0}}}
  - expect: {pod: first, boundTo: n0}
  - create: {pod: second, claims: shared, spec: {nodeSelector: {kubernetes.io/hostname: n1}}}
  - expect: {pod: second, boundTo: n1}
  - create: {pod: rival, claims: 1, spec: {nodeSelector: {kubernetes.io/hostname: n1}}}
  - expect: {pod: rival, is: unschedulable}
