apiVersion: sched.test/v1
kind: Scenario
id: permit-gang-all-or-nothing
title: No member of a gang is bound while only some can be, and all are once all can be
requires: [gang]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
cases:
  room-for-some: {cpu: 1, size: 2, remedy: {create: {node: n2, cpu: 2}}}
  too-few-members: {cpu: 3, size: 3, remedy: {do: {create-gang-member: {pod: c, gang: g, size: 3}}}}
steps:
  - create: {node: n1, cpu: "${cpu}"}
  - do: {create-gang: {gang: g, size: "${size}", seconds: 2}}
  - do: {create-gang-member: {pod: a, gang: g, size: "${size}"}}
  - do: {create-gang-member: {pod: b, gang: g, size: "${size}"}}
  # Past the gang's time-out.
  - stays: [{pod: a, is: unbound}, {pod: b, is: unbound}]
    for: 3s
  - ${remedy}
  - expect: [{pod: a, is: bound}, {pod: b, is: bound}]
