apiVersion: sched.test/v1
kind: Scenario
id: devices-old-generation
title: The slices of a pool's older generation give no device
level: ${level}
requires: [devices]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#ResourcePool
cases:
  same-node: {level: must, node: n1}
  # A scheduler may look only at the slices of the node that it is trying.
  pool-moved: {level: should, node: n2}
steps:
  - create: [{node: n1}, {node: n2}]
  - create:
      - {slice: old, nodeName: n1, pool: cards, generation: 1, devices: [name: a, name: b]}
      - {slice: new, nodeName: "${node}", pool: cards, generation: 2, devices: [name: c]}
  - create: {pod: too-big, claims: 2}
  - expect: {pod: too-big, is: unschedulable}
  - create: {pod: p, claims: 1}
  - expect:
      - {pod: p, is: bound}
      - {kind: ResourceClaim, name: p, match: {status: {allocation: {devices: {results: [device: c]}}}}}
