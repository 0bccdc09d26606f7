apiVersion: sched.test/v1
kind: Scenario
id: devices-admin-leaves
title: A device stays taken when a claim with admin access to it is deallocated
requires: [devices, device-admin-access]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/#admin-access
steps:
  - patch:
      namespace: ${namespace}
      merge: {metadata: {labels: {resource.kubernetes.io/admin-access: "true", resource.k8s.io/admin-access: "true"}}}
  - create: {node: n1, devices: 1}
  - create: [{pod: user, claims: 1}, {pod: monitor, claims: {requests: {merge: {adminAccess: true}}}}]
  - expect: {pods: {}, boundTo: n1, count: 2}
  - delete: {pod: monitor}
  - patch: {kind: ResourceClaim, name: monitor, merge: {status: {allocation: null, reservedFor: null}}}
  - create: {pod: rival, claims: 1}
  - expect: {pod: rival, is: unschedulable}
