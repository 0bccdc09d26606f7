apiVersion: sched.test/v1
kind: Scenario
id: devices-slow-write-keeps-its-device
title: A device goes to no second claim while its allocation is on its way
requires: [devices]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#reserve
cases:
  write-held: {hold: hold}
  reply-held: {hold: hold-reply}
steps:
  - create: {node: n1, devices: 1}
  - fault: {request: {verb: [update, patch], resource: resourceclaims/status}, do: "${hold}", times: 1}
  - create: {pod: p, claims: 1}
  - expect: {requests: {verb: [update, patch], resource: resourceclaims/status}}
  - create: {pod: rival, claims: 1}
  - stays: {pod: rival, is: unbound}
  - release: all
  - expect: {pod: p, boundTo: n1}
  - stays: {pod: rival, is: unbound}
