apiVersion: sched.test/v1
kind: Scenario
id: devices-taints
title: A tainted device goes only to a request that tolerates the taint
requires: [devices, device-taints]
k8s: ">=1.33"
featureGates: {DRADeviceTaints: true}
runtimeConfig: {resource.k8s.io/v1alpha3: true}
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/#device-taints-and-tolerations
cases:
  no-schedule: {effect: NoSchedule}
  no-execute: {effect: NoExecute}
steps:
  - create: {node: n1, devices: {merge: {taints: [{key: sched.test/hot, value: a, effect: "${effect}"}]}}}
  - create: {pod: other-value, claims: {requests: {merge: {tolerations: [{key: sched.test/hot, value: b}]}}}}
  - expect: {pod: other-value, is: unschedulable}
  - create: {pod: p, claims: {requests: {merge: {tolerations: [{key: sched.test/hot, operator: Exists}]}}}}
  - expect: {pod: p, boundTo: n1}
