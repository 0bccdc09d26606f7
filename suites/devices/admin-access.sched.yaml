apiVersion: sched.test/v1
kind: Scenario
id: devices-admin-access
title: Admin access and ordinary use of a device don't keep each other out
level: ${level}
requires: [devices, device-admin-access]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/#admin-access
cases:
  after-a-user: {level: must, first: 1, second: &admin {requests: {merge: {adminAccess: true}}}}
  before-a-user: {level: must, first: *admin, second: 1}
  all-after-a-user: {level: must, first: 1, second: {requests: {count: All, merge: {adminAccess: true}}}}
  in-one-pod-admin-last: {level: must, first: *admin, second: [1, *admin]}
  # The documentation speaks only of claims that were allocated earlier.
  in-one-pod-admin-first: {level: should, first: *admin, second: [*admin, 1]}
steps:
  # 1.33 has the second label.
  - patch:
      namespace: ${namespace}
      merge: {metadata: {labels: {resource.kubernetes.io/admin-access: "true", resource.k8s.io/admin-access: "true"}}}
  - create: {node: n1, devices: 1}
  - create: {pod: first, claims: "${first}"}
  - expect: {pod: first, boundTo: n1}
  - create: {pod: second, claims: "${second}"}
  - expect: {pod: second, boundTo: n1}
  - create: {pod: rival, claims: 1}
  - expect: {pod: rival, is: unschedulable}
