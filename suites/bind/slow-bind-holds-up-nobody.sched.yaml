apiVersion: sched.test/v1
kind: Scenario
id: bind-slow-bind-holds-up-nobody
title: Other pods are bound while one bind is under way
level: should
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/
steps:
  - create: {node: n1}
  - fault: {request: bind, pod: p, do: hold, as: slow}
  - create: {pod: p}
  - expect: {requests: bind, pod: p}
  - create: {pod: other}
  - expect: {pod: other, boundTo: n1}
  - release: slow
  - expect: {pod: p, boundTo: n1}
