apiVersion: sched.test/v1
kind: Scenario
id: devices-configuration
title: The allocation carries the configuration of the class and of the claim to the driver
requires: [devices]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#DeviceAllocationResult
steps:
  - create: {node: n1, devices: 1}
  - create: {deviceClass: tuned, spec: {config: [opaque: {driver: gpu.sched.test, parameters: {clock: low}}]}}
  - create:
      pod: p
      claims: {requests: {class: tuned}, spec: {config: [opaque: {driver: gpu.sched.test, parameters: {clock: high}}]}}
  - expect:
      - {pod: p, boundTo: n1}
      - kind: ResourceClaim
        name: p
        match:
          status:
            allocation:
              devices:
                config:
                  - {source: FromClass, opaque: {parameters: {clock: low}}}
                  - {source: FromClaim, opaque: {parameters: {clock: high}}}
