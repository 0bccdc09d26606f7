# A queueing controller may admit a gang by its requests alone.
apiVersion: sched.test/v1
kind: Scenario
id: gang-members-exclude-each-other
title: Members that can't share a node wait until each has one
level: should
requires: [gang]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: {node: n1}
  - do: {create-gang: {gang: g, size: 2}}
  - do: {create-gang-member: {pod: a, gang: g, size: 2, spec: &port {containers: [ports: [{containerPort: 80, hostPort: 8080}]]}}}
  - do: {create-gang-member: {pod: b, gang: g, size: 2, spec: *port}}
  - stays: [{pod: a, is: unbound}, {pod: b, is: unbound}]
  - create: {node: n2}
  - expect: [{pod: a, is: bound}, {pod: b, is: bound}]
