apiVersion: sched.test/v1
kind: Scenario
id: devices-slice-wakes
title: A pod that waits for a device is bound when a driver publishes one that suits it
requires: [devices, proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/
  - https://github.com/kubernetes/kubernetes/pull/126807
cases:
  slice-created: {slice: {slice: more, nodeName: n1, devices: &good {attributes: {model: a}, capacity: {memory: 2Gi}}}}
  network-slice-created: {slice: {slice: more, devices: *good}}
  device-added:
    slice:
      slice: n1
      nodeName: n1
      generation: 2
      devices: [&other {attributes: {model: b}, capacity: {memory: 2Gi}}, &small {attributes: {model: a}, capacity: {memory: 1Gi}}, *good]
  attribute-changed: {slice: {slice: n1, nodeName: n1, generation: 2, devices: [*good, *small]}}
  capacity-raised: {slice: {slice: n1, nodeName: n1, generation: 2, devices: [*other, *good]}}
  generation-in-new-slice: {slice: {slice: newer, nodeName: n1, pool: n1, generation: 2, devices: *good}}
steps:
  - create: {node: n1, devices: [*other, *small]}
  - create:
      pod: p
      claims:
        requests:
          selector:
            - device.attributes["gpu.sched.test"].model == "a"
            - device.capacity["gpu.sched.test"].memory.isGreaterThan(quantity("1Gi"))
  - expect: {pod: p, is: unschedulable}
  - create: ${slice}
  - expect: {pod: p, boundTo: n1}
