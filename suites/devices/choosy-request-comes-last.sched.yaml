apiVersion: sched.test/v1
kind: Scenario
id: devices-choosy-request-comes-last
title: A request that takes any device leaves the one that a later request needs
requires: [devices]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/
cases:
  one-claim:
    claims: {requests: [1, &choosy {selector: 'device.attributes["gpu.sched.test"].model == "a"'}]}
  two-claims:
    claims: [1, {requests: *choosy}]
steps:
  - create: {node: n1, devices: [attributes: {model: a}, attributes: {model: b}]}
  - create: {pod: p, claims: "${claims}"}
  - expect: {pod: p, boundTo: n1}
