apiVersion: sched.test/v1
kind: Scenario
id: devices-match-attribute
title: The devices of a claim agree in the attribute that it names
requires: [devices]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#DeviceConstraint
cases:
  one-request: {requests: 2, odd: {numa: 0}, other: {numa: 2}}
  two-requests: {requests: [1, 1], odd: {numa: 0}, other: {numa: 2}}
  attribute-absent: {requests: 2, odd: {model: a}, other: {model: a}}
  type-differs: {requests: 2, odd: {numa: "1"}, other: {numa: true}}
steps:
  - create:
      node: n1
      devices: [attributes: "${odd}", attributes: {numa: 1}, attributes: "${other}", attributes: {numa: 1}]
  - create: {pod: p, claims: {requests: "${requests}", matchAttribute: numa}}
  - expect:
      - {pod: p, boundTo: n1}
      - {kind: ResourceClaim, name: p, match: {status: {allocation: {devices: {results: [device: d1, device: d3]}}}}}
  - create: {pod: next, claims: {requests: "${requests}", matchAttribute: numa}}
  - expect: {pod: next, is: unschedulable}
