apiVersion: sched.test/v1
kind: Scenario
id: devices-shared-and-own-claims
title: A pod may have one claim that is allocated already, and one that is not
requires: [devices]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/#resourceclaims-templates
  - https://github.com/kubernetes/kubernetes/issues/139016
cases:
  shared-first: {claims: [fabric, 1]}
  shared-last: {claims: [1, fabric]}
steps:
  - create: {node: "n${i}", count: 3, devices: 1}
  - create: [{deviceClass: nic, driver: nic.sched.test}, {slice: fabric, driver: nic.sched.test, devices: 1}]
  - create: {claim: fabric, requests: {class: nic}}
  - create: {pod: first, claims: "${claims}"}
  - expect: {pod: first, is: bound}
  - create: {pod: second, claims: "${claims}"}
  - expect: {pod: second, is: bound}
