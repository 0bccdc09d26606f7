apiVersion: sched.test/v1
kind: Scenario
id: bind-deleted-while-binding
title: A deleted pod's room is free at once, though its bind is still under way
level: should
reference: https://github.com/kubernetes/kubernetes/pull/134157
cases:
  rival-comes-later: {before: [], after: &rival [{create: {pod: p, cpu: 4}}]}
  rival-was-waiting: {before: *rival, after: []}
steps:
  - create: {node: n1, cpu: 4}
  - fault: {request: bind, pod: slow, do: hold}
  - create: {pod: slow, cpu: 4}
  - expect: {requests: bind, pod: slow}
  - ${before}
  - delete: {pod: slow}
  - ${after}
  - expect: {pod: p, boundTo: n1}
