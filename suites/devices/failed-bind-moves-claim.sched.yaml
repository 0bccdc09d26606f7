apiVersion: sched.test/v1
kind: Scenario
id: devices-failed-bind-moves-claim
title: A pod whose bind fails gets another node's device when the first node is cordoned
level: should
requires: [devices]
reference: https://github.com/kubernetes/enhancements/blob/master/keps/sig-node/4381-dra-structured-parameters/README.md
steps:
  - create: {node: n1, devices: 1}
  - fault: {request: bind, pod: p, do: hold, times: 1, as: slow}
  - create: {pod: p, claims: 1}
  - expect: {requests: bind, pod: p}
  - patch: {node: n1, merge: {spec: {unschedulable: true}}}
  - create: {node: n2, devices: 1}
  - stays: {pod: p}  # The scheduler knows of both nodes before it hears of the error.
  - release: {fault: slow, do: fail, status: 504}
  - expect: {pod: p, boundTo: n2}
