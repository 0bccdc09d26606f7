apiVersion: sched.test/v1
kind: Scenario
id: bind-retries-are-paced
title: A bind that keeps failing is not retried in a tight loop
level: should
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/
steps:
  - create: {node: n1}
  - fault: {request: bind, pod: p, do: fail}
  - create: {pod: p}
  - expect: {requests: bind, pod: p}
  - stays: {requests: bind, pod: p, count: {max: 150}, per: 2s, for: 2s}
