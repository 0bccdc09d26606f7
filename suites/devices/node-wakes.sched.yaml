apiVersion: sched.test/v1
kind: Scenario
id: devices-node-wakes
title: A pod is bound when a node comes within reach of a device
requires: [devices, proxy]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#ResourceSliceSpec
cases:
  joins-after-its-slice: {slice: {slice: s, nodeName: n2, devices: 1}, change: [create: {node: n2}], node: n2}
  joins-the-rack:
    slice: &rack {slice: s, nodeSelector: {rack: a}, devices: 1}
    change: [create: {node: n2, labels: {rack: a}}]
    node: n2
  relabelled: {slice: *rack, change: [patch: {node: n1, merge: {metadata: {labels: {rack: a}}}}], node: n1}
steps:
  - create: [{node: n1}, "${slice}"]
  - create: {pod: p, claims: 1}
  - expect: {pod: p, is: unschedulable}
  - ${change}
  - expect: {pod: p, boundTo: "${node}"}
