apiVersion: sched.test/v1
kind: Scenario
id: preemption-not-repeated
title: A victim whose removal is slow is not preempted again on every event
level: should
requires: [preemption]
reference: https://github.com/kubernetes/kubernetes/issues/134249
steps:
  - create: [{node: n1, cpu: 4}, {node: n2, taints: ["busy:NoSchedule"]}]
  - create: [{pod: victim, cpu: 4, nodeName: n1}, {pod: "x${i}", count: 3, cpu: 100m, nodeName: n2}]
  # Pods that go from the victim's own node are a reason to look again that no scheduler can rule out.
  - create: {pod: "y${i}", count: 3, priority: 10000, nodeName: n1}
  - fault: {request: &write {verb: [patch, update, delete, create], by: scheduler}, pod: victim, do: hold, as: slow}
  - create: {pod: p, cpu: 4, priority: 1000}
  - expect: {requests: *write, pod: victim}
  - delete: [{pod: x0, grace: 0}, {pod: y0, grace: 0}]
  - delete: [{pod: x1, grace: 0}, {pod: y1, grace: 0}]
  - delete: [{pod: x2, grace: 0}, {pod: y2, grace: 0}]
  # One status write and one removal may be under way together.
  - stays: {requests: *write, pod: victim, count: {max: 2}}
  - release: slow
  - expect: {pod: p, boundTo: n1}
