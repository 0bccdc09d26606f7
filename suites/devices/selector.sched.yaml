apiVersion: sched.test/v1
kind: Scenario
id: devices-selector
title: A request gets only a device that its CEL selector accepts
requires: [devices]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#CELDeviceSelector
cases:
  text:
    selector: device.attributes["gpu.sched.test"].model == "a"
    bad: {attributes: {model: b}}
    good: {attributes: {model: a}}
  number:
    selector: device.attributes["gpu.sched.test"].cores > 9
    bad: {attributes: {cores: 9}}
    good: {attributes: {cores: 10}}
  boolean:
    selector: device.attributes["gpu.sched.test"].healthy
    bad: {attributes: {healthy: false}}
    good: {attributes: {healthy: true}}
  version:
    selector: device.attributes["gpu.sched.test"].firmware.isGreaterThan(semver("1.9.0"))
    bad: {attributes: {firmware: {version: 1.9.0-rc.1}}}
    good: {attributes: {firmware: {version: 1.10.0}}}
  quantity:
    selector: device.capacity["gpu.sched.test"].memory.compareTo(quantity("16Gi")) >= 0
    bad: {capacity: {memory: 17G}}
    good: {capacity: {memory: 16384Mi}}
  # A domain that the device lacks is an empty map, and no error.
  other-domain:
    selector: '"rack" in device.attributes["net.sched.test"]'
    bad: {attributes: {rack: a}}
    good: {attributes: {net.sched.test/rack: a}}
  bound-variable:
    selector: cel.bind(gpu, device.attributes["gpu.sched.test"], gpu.model.startsWith("a") && gpu.cores == 2)
    bad: {attributes: {model: a1, cores: 1}}
    good: {attributes: {model: a1, cores: 2}}
  two-selectors:
    selector:
      - device.attributes["gpu.sched.test"].model == "a"
      - device.attributes["gpu.sched.test"].cores == 2
    bad: {attributes: {model: a, cores: 1}}
    good: {attributes: {model: a, cores: 2}}
steps:
  - create: [{node: n1, devices: "${bad}"}, {node: n2, devices: ["${bad}", "${good}"]}]
  - create: {pod: p, claims: {requests: {selector: "${selector}"}}}
  - expect:
      - {pod: p, boundTo: n2}
      - {kind: ResourceClaim, name: p, match: {status: {allocation: {devices: {results: [device: d1]}}}}}
  - create: {pod: next, claims: {requests: {selector: "${selector}"}}}
  - expect: {pod: next, is: unschedulable}
