apiVersion: sched.test/v1
kind: Scenario
id: devices-allocated-by-another
title: An allocation that somebody else has written holds its device, and leads its pod there
requires: [devices]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#ResourceClaimStatus
steps:
  - create: [{node: n1, devices: 1}, {node: n2}]
  - create:
      claim: ready
      merge:
        status:
          allocation:
            devices: {results: [{request: r0, driver: gpu.sched.test, pool: n1, device: d0}]}
            nodeSelector: {nodeSelectorTerms: [matchFields: [{key: metadata.name, operator: In, values: [n1]}]]}
  - create: {pod: rival, claims: 1}
  - expect: {pod: rival, is: unschedulable}
  - create: {pod: p, claims: ready}
  - expect: {pod: p, boundTo: n1}
