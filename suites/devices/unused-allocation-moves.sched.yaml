apiVersion: sched.test/v1
kind: Scenario
id: devices-unused-allocation-moves
title: A claim that nobody uses is allocated anew if its pod can't run where its device is
level: should
requires: [devices]
reference: https://github.com/kubernetes/enhancements/blob/master/keps/sig-node/4381-dra-structured-parameters/README.md
steps:
  - create: [{node: n1, devices: 1, unschedulable: true}, {node: n2, devices: 1}]
  - create:
      claim: stranded
      merge:
        status:
          allocation:
            devices: {results: [{request: r0, driver: gpu.sched.test, pool: n1, device: d0}]}
            nodeSelector: {nodeSelectorTerms: [matchFields: [{key: metadata.name, operator: In, values: [n1]}]]}
  - create: {pod: p, claims: stranded}
  - expect: {pod: p, boundTo: n2}
