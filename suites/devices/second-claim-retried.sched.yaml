apiVersion: sched.test/v1
kind: Scenario
id: devices-second-claim-retried
title: A pod is bound after the write to the second of its claims has failed
requires: [devices]
reference: https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
steps:
  - create: {node: n1, devices: 2}
  - fault: {request: {verb: [update, patch], resource: resourceclaims/status}, do: fail, status: 504, after: 1, times: 1}
  - create: {pod: p, claims: [1, 1]}
  - expect: {pod: p, boundTo: n1}
