apiVersion: sched.test/v1
kind: Scenario
id: devices-failed-write-leaks-nothing
title: A pod whose allocation could not be written leaves its device free when it is deleted
requires: [devices]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#reserve
steps:
  - create: {node: n1, devices: 1}
  - fault: {request: {verb: [update, patch], resource: resourceclaims/status, name: p}, do: fail}
  - create: {pod: p, claims: 1}
  - expect: {requests: {verb: [update, patch], resource: resourceclaims/status}}
  - stays: {pod: p, is: unbound}
  - delete: {pod: p}
  - create: {pod: next, claims: 1}
  - expect: {pod: next, boundTo: n1}
