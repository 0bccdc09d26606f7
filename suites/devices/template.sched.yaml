apiVersion: sched.test/v1
kind: Scenario
id: devices-template
title: Each pod gets its own claim from a template, and its device is freed when the pod ends
requires: [devices]
controllers: [resourceclaim-controller]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/#resourceclaims-templates
cases:
  deleted: {ending: [{delete: {pod: "${winner.metadata.name}"}}]}
  finished: {ending: [{patch: {pod: "${winner.metadata.name}", merge: {status: {phase: Succeeded}}}}]}
steps:
  - create: {node: n1, devices: 1}
  - create: {claim: one, template: true}
  - create: {pod: "p${i}", count: 2, claims: {claim: one, template: true}}
  - expect:
      - {pods: {}, is: running, count: 1, as: winner}
      - {pods: {}, is: unschedulable, count: 1, as: loser}
  - ${ending}
  - expect: {pod: "${loser.metadata.name}", boundTo: n1}
