apiVersion: sched.test/v1
kind: Scenario
id: devices-freed-device-wakes
title: A pod is bound when another claim gives up its device
requires: [devices, proxy]
localOnly: it does the work of the claim controller itself
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/
  - https://github.com/kubernetes/kubernetes/pull/140831
cases:
  deallocated:
    home: ${namespace}
    ending: [patch: {kind: ResourceClaim, name: user, merge: {status: {allocation: null, reservedFor: null}}}]
  in-another-namespace:
    home: other
    ending: [patch: {kind: ResourceClaim, name: user, namespace: other, merge: {status: {allocation: null, reservedFor: null}}}]
  deleted-while-allocated:
    home: ${namespace}
    ending:
      - patch: {kind: ResourceClaim, name: user, merge: {metadata: {finalizers: null}}}
      - delete: {kind: ResourceClaim, name: user}
steps:
  - create: [{node: n1, devices: 1}, {namespace: other}]
  - create: {pod: user, namespace: "${home}", claims: 1}
  - expect: {pod: user, namespace: "${home}", boundTo: n1}
  - create: {pod: p, claims: 1}
  - expect: {pod: p, is: unschedulable}
  # The device is the claim's, so it stays taken when the pod has gone.
  - delete: {pod: user, namespace: "${home}"}
  - stays: {pod: p, is: unbound}
  - ${ending}
  - expect: {pod: p, boundTo: n1}
