apiVersion: sched.test/v1
kind: Scenario
id: devices-bind-retried
title: A pod whose bind fails is bound later, and holds only one device
requires: [devices]
reference: https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
steps:
  - create: {node: n1, devices: 2}
  - fault: {request: bind, pod: p, do: fail, status: 504, times: 1}
  - create: {pod: p, claims: 1}
  - expect: {pod: p, boundTo: n1}
  - create: {pod: next, claims: 1}
  - expect: {pod: next, boundTo: n1}
