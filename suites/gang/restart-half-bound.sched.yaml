apiVersion: sched.test/v1
kind: Scenario
id: gang-restart-half-bound
title: A scheduler that is killed with half a gang bound binds the rest
requires: [gang-fit, proxy]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
cases:
  bind-never-landed: {hold: hold}
  bind-landed: {hold: hold-reply}
steps:
  - create: {node: n1, cpu: 2}
  - fault: {request: bind, pod: b, do: "${hold}", as: slow}
  - do: {create-gang: {gang: g, size: 2}}
  - do: [{create-gang-member: {pod: a, gang: g, size: 2}}, {create-gang-member: {pod: b, gang: g, size: 2}}]
  - expect: {requests: bind, pod: b}
  # This lets the other bind land, unless the scheduler sends one at a time.
  - stays: {pod: a}
  - stop: scheduler
  - release: {fault: slow, do: fail}
  - start: scheduler
  - expect: [{pod: a, is: bound}, {pod: b, is: bound}]
