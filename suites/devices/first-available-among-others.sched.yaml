apiVersion: sched.test/v1
kind: Scenario
id: devices-first-available-among-others
title: A prioritized list falls back when the pod's other requests or constraints rule out an entry
requires: [devices, device-prioritized-lists]
k8s: ">=1.33"
reference: https://pkg.go.dev/k8s.io/api/resource/v1#DeviceRequest
cases:
  before-a-request:
    claims: {requests: [&list {name: list, firstAvailable: [2, 1]}, 2]}
    claim: p
  after-a-request: {claims: {requests: [2, *list]}, claim: p}
  in-second-claim: {claims: [2, {requests: *list}], claim: p-1}
  all-after-a-request: {claims: {requests: [1, {name: list, firstAvailable: [All, 1]}]}, claim: p}
  count-against-constraint: {claims: {requests: *list, matchAttribute: numa}, claim: p}
  all-against-constraint:
    claims: {requests: {name: list, firstAvailable: [All, 1]}, matchAttribute: numa}
    claim: p
  constraint-on-one-entry:
    claims:
      requests: {name: list, firstAvailable: [3, 2]}
      spec: {constraints: [{requests: [list/s0], matchAttribute: gpu.sched.test/numa}]}
    claim: p
steps:
  - create: {node: n1, devices: [attributes: {numa: 0}, attributes: {numa: 1}, attributes: {numa: 2}]}
  - create: {pod: p, claims: "${claims}"}
  - expect:
      - {pod: p, boundTo: n1}
      - {kind: ResourceClaim, name: "${claim}", match: {status: {allocation: {devices: {results: [request: list/s1]}}}}}
