apiVersion: sched.test/v1
kind: Scenario
id: devices-match-attribute-scope
title: A constraint binds only the requests that it names, and only within its own claim
requires: [devices]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#DeviceConstraint
cases:
  named-requests:
    claims: {requests: [1, 1, 2], spec: {constraints: [{requests: [r0, r1], matchAttribute: gpu.sched.test/numa}]}}
  two-claims:
    claims: [{requests: 2, matchAttribute: numa}, {requests: 2, matchAttribute: numa}]
steps:
  - create:
      node: n1
      devices: [attributes: {numa: 0}, attributes: {numa: 1}, attributes: {numa: 0}, attributes: {numa: 1}]
  - create: {pod: p, claims: "${claims}"}
  - expect: {pod: p, boundTo: n1}
