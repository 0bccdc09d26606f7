apiVersion: sched.test/v1
kind: Scenario
id: bind-error-is-no-refusal
title: A pod whose bind fails is not given the reason Unschedulable, on which autoscalers add a node
level: should
reference: https://kubernetes.io/docs/concepts/cluster-administration/node-autoscaling/
always: {pod: p, match: {status: {conditions: {$not: [{type: PodScheduled, reason: Unschedulable}]}}}}
steps:
  - create: {node: n1}
  # Once this pod is bound, the scheduler knows the node.
  - create: {pod: first}
  - expect: {pod: first, boundTo: n1}
  # A 504, because a scheduler may repeat the request after a 500, and never put the pod back in its queue.
  - fault: {request: bind, pod: p, do: fail, status: 504, times: 2}
  - create: {pod: p}
  - expect: {requests: bind, pod: p}
  - stays: {pod: p}
