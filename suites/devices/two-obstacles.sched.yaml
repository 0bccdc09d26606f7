apiVersion: sched.test/v1
kind: Scenario
id: devices-two-obstacles
title: A pod that lacks both a device and room is bound once it has both, in either order
requires: [devices, proxy]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/
cases:
  device-first: {first: [&device {create: {slice: n1, nodeName: n1, devices: 1}}], second: [&room {delete: {pod: big}}]}
  room-first: {first: [*room], second: [*device]}
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: big, cpu: 1, nodeName: n1}
  - create: {pod: p, cpu: 1, claims: 1}
  - expect: {pod: p, is: unschedulable}
  - ${first}
  - stays: {pod: p, is: unbound}
  - ${second}
  - expect: {pod: p, boundTo: n1}
