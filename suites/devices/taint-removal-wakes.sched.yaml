apiVersion: sched.test/v1
kind: Scenario
id: devices-taint-removal-wakes
title: A pod is bound when the driver takes the taint off its device
requires: [devices, device-taints, proxy]
k8s: ">=1.33"
featureGates: {DRADeviceTaints: true}
runtimeConfig: {resource.k8s.io/v1alpha3: true}
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/#device-taints-and-tolerations
steps:
  - create: {node: n1, devices: {merge: {taints: [{key: sched.test/hot, effect: NoSchedule}]}}}
  - create: {pod: p, claims: 1}
  - expect: {pod: p, is: unschedulable}
  - create: {slice: n1, nodeName: n1, generation: 2, devices: 1}
  - expect: {pod: p, boundTo: n1}
