apiVersion: sched.test/v1
kind: Scenario
id: devices-write-retried
title: A pod is bound without outside help after a write to its claim has gone wrong
requires: [devices]
reference: https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  first-write-fails: {resource: resourceclaims, do: fail, status: 500}
  allocation-fails: {resource: resourceclaims/status, do: fail, status: 504}
  allocation-conflicts: {resource: resourceclaims/status, do: fail, status: 409}
  reply-lost: {resource: resourceclaims/status, do: lose-reply, status: null}
steps:
  - create: {node: n1, devices: 1}
  - fault: {request: {verb: [update, patch], resource: "${resource}"}, do: "${do}", status: "${status}", times: 1}
  - create: {pod: p, claims: 1}
  - expect: {pod: p, boundTo: n1}
