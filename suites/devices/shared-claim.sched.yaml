apiVersion: sched.test/v1
kind: Scenario
id: devices-shared-claim
title: Pods that share a claim all go to the node of its device
requires: [devices]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/#resourceclaims-templates
steps:
  - create: {node: "n${i}", count: 3, devices: 1}
  - create: {claim: shared}
  - create: {pod: "p${i}", count: 4, cpu: 8, claims: shared}
  - expect: {pod: p0, is: bound, as: first}
  - expect: {pods: {}, boundTo: "${first.spec.nodeName}", count: 4}
