apiVersion: sched.test/v1
kind: Scenario
id: bind-slow-bind-keeps-its-room
title: A pod whose bind is under way keeps its room from a rival
reference: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
steps:
  - create: {node: n1, cpu: 1}
  - fault: {request: bind, pod: p, do: hold, as: slow}
  - create: {pod: p, cpu: 1}
  - expect: {requests: bind, pod: p}
  - create: {pod: rival, cpu: 1}
  - stays: {pod: rival, is: unbound}
  - release: slow
  - expect: [{pod: p, boundTo: n1}, {pod: rival, is: unschedulable}]
  - delete: {pod: p}
  - expect: {pod: rival, boundTo: n1}
