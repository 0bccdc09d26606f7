apiVersion: sched.test/v1
kind: Scenario
id: preemption-victim-mid-bind
title: A victim whose bind is under way is not preempted in a loop
level: should
requires: [preemption]
reference: https://github.com/kubernetes/kubernetes/pull/134294
steps:
  - create: [{node: n1, cpu: 4}, {node: n2, taints: ["busy:NoSchedule"]}]
  - create: {pod: x, cpu: 100m, nodeName: n2}
  - fault: {request: bind, pod: victim, do: hold, as: slow}
  - create: {pod: victim, cpu: 4}
  - expect: {requests: bind, pod: victim}
  - create: {pod: p, cpu: 4, priority: 1000}
  # A scheduler may remove the victim and bind the preemptor now, or wait until the victim's bind has ended.
  - stays: {pod: p}
  - delete: {pod: x, grace: 0}
  - stays: {requests: {verb: [patch, update], subresource: status}, pod: victim, count: {max: 4}, for: 2500ms}
  - release: slow
  - expect: {pod: p, boundTo: n1}
