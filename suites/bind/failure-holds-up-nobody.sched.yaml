apiVersion: sched.test/v1
kind: Scenario
id: bind-failure-holds-up-nobody
title: Other pods are bound while one pod's binds keep failing
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/
steps:
  - create: {node: n1}
  - fault: {request: bind, pod: p, do: fail, as: broken}
  - create: {pod: p}
  - expect: {requests: bind, pod: p}
  - create: {pod: other}
  - expect: {pod: other, boundTo: n1}
  - release: broken
  - expect: {pod: p, boundTo: n1}
