apiVersion: sched.test/v1
kind: Scenario
id: devices-failed-write-wakes-rival
title: A rival that was waiting for a device is bound when that device's allocation fails
requires: [devices, proxy]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#reserve
steps:
  - create: {node: n1, devices: 1}
  - fault: {request: {verb: [update, patch], resource: resourceclaims/status, name: p}, do: hold, as: slow}
  - create: {pod: p, claims: 1}
  - expect: {requests: {verb: [update, patch], resource: resourceclaims/status}}
  # From here on only the rival may use the node, so the first pod can't take the device again.
  - patch: {node: n1, merge: {spec: {taints: [{key: rivals-only, effect: NoSchedule}]}}}
  - create: {pod: rival, claims: 1, spec: {tolerations: [{key: rivals-only, operator: Exists}]}}
  - stays: {pod: rival, is: unbound}
  - fault: {request: {verb: [update, patch], resource: resourceclaims/status, name: p}, do: fail, optional: true}
  - release: {fault: slow, do: fail, status: 504}
  - expect: {pod: rival, boundTo: n1}
