apiVersion: sched.test/v1
kind: Scenario
id: devices-partition-admin-access
title: Admin access to a partition that is in use takes none of the card's counters
requires: [devices, device-admin-access, device-partitions]
k8s: ">=1.33, <1.35"
featureGates: {DRAPartitionableDevices: true}
reference:
  - https://pkg.go.dev/k8s.io/api/resource/v1#ExactDeviceRequest
  - https://github.com/kubernetes/kubernetes/issues/140729
steps:
  - patch:
      namespace: ${namespace}
      merge: {metadata: {labels: {resource.kubernetes.io/admin-access: "true", resource.k8s.io/admin-access: "true"}}}
  - create: {node: n1}
  - create:
      slice: card
      nodeName: n1
      merge: {spec: {sharedCounters: [{name: card, counters: &memory {memory: {value: 8Gi}}}]}}
      devices: {merge: {consumesCounters: [{counterSet: card, counters: *memory}]}}
  - create: {pod: user, claims: 1}
  - expect: {pod: user, boundTo: n1}
  - create: {pod: monitor, claims: {requests: {merge: {adminAccess: true}}}}
  - expect: {pod: monitor, boundTo: n1}
