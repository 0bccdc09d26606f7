apiVersion: sched.test/v1
kind: Scenario
id: devices-class-selects
title: A device must satisfy the selectors of the class as well as those of the request
requires: [devices]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#DeviceClassSpec
steps:
  - create: {deviceClass: model-a, selector: 'device.attributes["gpu.sched.test"].model == "a"'}
  - create:
      node: n1
      devices: [attributes: {model: b, cores: 2}, attributes: {model: a, cores: 1}, attributes: {model: a, cores: 2}]
  - create: {slice: foreign, nodeName: n1, driver: nic.sched.test, devices: {attributes: {model: a, cores: 2}}}
  - create: {pod: p, claims: &wanted {requests: {class: model-a, selector: 'device.attributes["gpu.sched.test"].cores == 2'}}}
  - expect:
      - {pod: p, boundTo: n1}
      - {kind: ResourceClaim, name: p, match: {status: {allocation: {devices: {results: [{pool: n1, device: d2}]}}}}}
  - create: {pod: next, claims: *wanted}
  - expect: {pod: next, is: unschedulable}
