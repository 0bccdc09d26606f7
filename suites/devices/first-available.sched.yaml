apiVersion: sched.test/v1
kind: Scenario
id: devices-first-available
title: A prioritized list gets the first of its entries that the node can meet
requires: [devices, device-prioritized-lists]
k8s: ">=1.33"
reference: https://pkg.go.dev/k8s.io/api/resource/v1#DeviceRequest
cases:
  first-fits:
    options: [&b {selector: 'device.attributes["gpu.sched.test"].model == "b"'}, 1]
    results: [{request: r0/s0, device: d2}]
  second-fits:
    options: [&none {selector: 'device.attributes["gpu.sched.test"].model == "z"'}, *b]
    results: [{request: r0/s1, device: d2}]
  third-fits: {options: [*none, 4, *b], results: [{request: r0/s2, device: d2}]}
  count-in-second:
    options: [4, {count: 2, selector: &is-a 'device.attributes["gpu.sched.test"].model == "a"'}]
    results: [{request: r0/s1, device: d0}, {request: r0/s1, device: d1}]
  all-in-first:
    options: [&all-a {count: All, selector: *is-a}, 1]
    results: [{request: r0/s0, device: d0}, {request: r0/s0, device: d1}]
  all-in-second:
    options: [*none, *all-a]
    results: [{request: r0/s1, device: d0}, {request: r0/s1, device: d1}]
  all-in-third:
    options: [4, *none, *all-a]
    results: [{request: r0/s2, device: d0}, {request: r0/s2, device: d1}]
  all-of-nothing-in-first:
    options: [{count: All, selector: 'device.attributes["gpu.sched.test"].model == "z"'}, *b]
    results: [{request: r0/s1, device: d2}]
steps:
  - create: {node: n1, devices: [attributes: {model: a}, attributes: {model: a}, attributes: {model: b}]}
  - create: {pod: p, claims: {requests: {firstAvailable: "${options}"}}}
  - expect:
      - {pod: p, boundTo: n1}
      - {kind: ResourceClaim, name: p, match: {status: {allocation: {devices: {results: "${results}"}}}}}
