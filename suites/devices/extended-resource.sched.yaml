apiVersion: sched.test/v1
kind: Scenario
id: devices-extended-resource
title: A request for a class's extended resource takes a device, as a claim would
requires: [devices, device-extended-resources]
k8s: ">=1.34"
featureGates: {DRAExtendedResource: true}
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/#extended-resource
cases:
  then-a-resource: {next: {pod: next, resources: {sched.test/card: 1}}}
  then-a-claim: {next: {pod: next, claims: 1}}
steps:
  - create: [{node: n1}, {node: n2, devices: 2}, {deviceClass: card, spec: {extendedResourceName: sched.test/card}}]
  - create: {pod: p, resources: {sched.test/card: 2}}
  - expect: {pod: p, boundTo: n2}
  - create: ${next}
  - expect: {pod: next, is: unschedulable}
