apiVersion: sched.test/v1
kind: Scenario
id: devices-plugin-device-fails
title: A node whose device fails while in use still takes pods that need no device
level: should
reference: https://kubernetes.io/docs/concepts/extend-kubernetes/compute-storage-net/device-plugins/#device-plugin-and-unhealthy-devices
steps:
  - create: {node: n1, resources: {sched.test/card: 1}}
  - create: {pod: user, resources: {sched.test/card: 1}}
  - expect: {pod: user, boundTo: n1}
  - patch: {node: n1, merge: {status: {allocatable: {sched.test/card: "0"}}}}
  - create: {pod: p, cpu: 1}
  - expect: {pod: p, boundTo: n1}
