apiVersion: sched.test/v1
kind: Scenario
id: devices-binding-conditions
title: A pod is bound only once its device is attached, and not if that fails
requires: [devices, device-binding-conditions]
k8s: ">=1.34"
featureGates: {DRADeviceBindingConditions: true}
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/#device-binding-conditions
cases:
  # A scheduler may poll the claim. kube-scheduler does so every five seconds.
  attached: {condition: Attached, outcome: [expect: {pod: p, boundTo: n1, within: 30s}]}
  failed: {condition: Broken, outcome: [stays: {pod: p, is: unbound, for: 6s}]}
steps:
  - create: {node: n1, devices: {merge: {bindingConditions: [Attached], bindingFailureConditions: [Broken]}}}
  - create: {pod: p, claims: 1}
  - expect: {kind: ResourceClaim, name: p, match: {status: {allocation: {devices: {results: [device: d0]}}}}}
  - stays: {pod: p, is: unbound}
  - patch:
      kind: ResourceClaim
      name: p
      merge:
        status:
          devices:
            - driver: gpu.sched.test
              pool: n1
              device: d0
              conditions: [{type: "${condition}", status: "True", reason: Reported, message: "", lastTransitionTime: "${now}"}]
  - ${outcome}
