apiVersion: sched.test/v1
kind: Scenario
id: devices-plugin-counts
title: A pod gets a device plugin's resource only while healthy devices are left
reference: https://kubernetes.io/docs/concepts/extend-kubernetes/compute-storage-net/device-plugins/
cases:
  limit-only: {spec: {containers: [resources: {limits: {sched.test/card: 2}}]}}
  two-containers: {spec: {containers: [&one {resources: {limits: {sched.test/card: 1}}}, *one]}}
  # An init container's devices are free again for the containers that follow it.
  init-container: {spec: {initContainers: [resources: {limits: {sched.test/card: 2}}], containers: [*one]}}
steps:
  # Of four devices, one is unhealthy.
  - create: {node: n1, resources: {sched.test/card: 3}, merge: {status: {capacity: {sched.test/card: "4"}}}}
  - create: {pod: p, spec: "${spec}"}
  - expect: {pod: p, boundTo: n1}
  - create: {pod: next, spec: "${spec}"}
  - expect: {pod: next, is: unschedulable}
