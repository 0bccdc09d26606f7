apiVersion: sched.test/v1
kind: Scenario
id: devices-claim-replaced-mid-allocation
title: A claim that is replaced during its allocation gets what the new claim asks for
requires: [devices]
reference: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#uids
steps:
  - create: {node: n1, devices: [attributes: {model: a}, attributes: {model: b}]}
  - create: {claim: c, requests: {selector: 'device.attributes["gpu.sched.test"].model == "a"'}}
  - fault: {request: {verb: [update, patch], resource: resourceclaims}, do: hold, times: 1}
  - create: {pod: p, claims: c}
  - expect: {requests: {verb: [update, patch], resource: resourceclaims}}
  - delete: {kind: ResourceClaim, name: c}
  - create: {claim: c, requests: {selector: 'device.attributes["gpu.sched.test"].model == "b"'}}
  - release: all
  - expect: {pod: p, boundTo: n1}
  - stays: {kind: ResourceClaim, name: c, match: {status: {allocation: {devices: {results: [device: d1]}}}}}
