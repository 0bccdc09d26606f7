apiVersion: sched.test/v1
kind: Scenario
id: devices-generated-claim-wakes
title: A pod is bound when its generated claim exists and its status names it, in either order
requires: [devices, proxy]
localOnly: it does the work of the claim controller itself
reference: https://pkg.go.dev/k8s.io/api/core/v1#PodResourceClaimStatus
cases:
  claim-first:
    first:
      - &claim
        create:
          claim: generated
          merge:
            metadata: {ownerReferences: [{apiVersion: v1, kind: Pod, name: p, uid: "${p.metadata.uid}", controller: true}]}
    second:
      - &status
        patch: {pod: p, merge: {status: {resourceClaimStatuses: [{name: c0, resourceClaimName: generated}]}}}
  status-first: {first: [*status], second: [*claim]}
steps:
  - create: {node: n1, devices: 1}
  - create: {pod: p, claims: {template: true}, as: p}
  - ${first}
  - stays: {pod: p, is: unbound}
  - ${second}
  - expect: {pod: p, boundTo: n1}
