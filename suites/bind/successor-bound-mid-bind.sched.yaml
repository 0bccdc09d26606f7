apiVersion: sched.test/v1
kind: Scenario
id: bind-successor-bound-mid-bind
title: A pod that takes the name of one whose bind is under way is scheduled in its own right
reference: https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/#pod-fault-recovery
steps:
  - create: {node: n1, cpu: 1}
  - fault: {request: bind, pod: p, do: hold, times: 1, as: slow}
  - create: {pod: p, cpu: 1}
  - expect: {requests: bind, pod: p}
  - delete: {pod: p}
  - create: {pod: p, cpu: 1}
  - release: {fault: slow, do: fail}
  - expect: {pod: p, boundTo: n1}
  - create: {pod: rival, cpu: 1}
  - expect: {pod: rival, is: unschedulable}
