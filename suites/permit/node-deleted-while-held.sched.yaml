apiVersion: sched.test/v1
kind: Scenario
id: permit-node-deleted-while-held
title: A held pod whose node is deleted goes to another node after its rejection
requires: [permit]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#permit
  - https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#reserve
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: p, cpu: 1, hold: true}
  - expect: {pod: p, is: held}
  - delete: {node: n1}
  - create: {node: n2, cpu: 1}
  - stays: {pod: p, is: unbound}
  - permit: {pod: p, do: reject}
  - patch: {node: n2, merge: {metadata: {labels: {disk: ssd}}}}
  - permit: {pod: p, do: allow}
  - expect: {pod: p, boundTo: n2}
