apiVersion: sched.test/v1
kind: Scenario
id: devices-taint-rule
title: A DeviceTaintRule keeps a pod from a device until the rule is deleted
requires: [devices, device-taints, proxy]
k8s: ">=1.33, <1.35"
featureGates: {DRADeviceTaints: true}
runtimeConfig: {resource.k8s.io/v1alpha3: true}
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/#device-taints-and-tolerations
steps:
  - create: {node: n1, devices: 1}
  - create:
      apiVersion: resource.k8s.io/v1alpha3
      kind: DeviceTaintRule
      metadata: {name: repair}
      spec: {deviceSelector: {driver: gpu.sched.test}, taint: {key: sched.test/repair, effect: NoSchedule}}
  - create: {pod: p, claims: 1}
  - expect: {pod: p, is: unschedulable}
  - delete: {kind: DeviceTaintRule, name: repair}
  - expect: {pod: p, boundTo: n1}
