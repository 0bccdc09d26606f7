apiVersion: sched.test/v1
kind: Scenario
id: devices-plugin-wakes
title: A pod is bound when a device plugin's resource becomes available
requires: [proxy]
reference: https://kubernetes.io/docs/concepts/extend-kubernetes/compute-storage-net/device-plugins/
cases:
  plugin-registers:
    before: [create: {node: n1}]
    change: [patch: {node: n1, merge: {status: {capacity: {sched.test/card: "1"}, allocatable: {sched.test/card: "1"}}}}]
  device-recovers:
    before: [create: {node: n1, resources: {sched.test/card: 0}, merge: {status: {capacity: {sched.test/card: "1"}}}}]
    change: [patch: {node: n1, merge: {status: {allocatable: {sched.test/card: "1"}}}}]
  user-deleted:
    before: &in-use
      - create: {node: n1, resources: {sched.test/card: 1}}
      - create: {pod: user, resources: {sched.test/card: 1}, nodeName: n1}
    change: [delete: {pod: user}]
  user-finishes: {before: *in-use, change: [patch: {pod: user, merge: {status: {phase: Succeeded}}}]}
steps:
  - ${before}
  - create: {pod: p, resources: {sched.test/card: 1}}
  - expect: {pod: p, is: unschedulable}
  - ${change}
  - expect: {pod: p, boundTo: n1}
