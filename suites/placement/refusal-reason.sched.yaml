apiVersion: sched.test/v1
kind: Scenario
id: placement-refusal-reason
title: A pod that fits nowhere gets the reason Unschedulable, on which autoscalers act
level: should
reference: https://kubernetes.io/docs/concepts/cluster-administration/node-autoscaling/
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: p, cpu: 2}
  - expect: {pod: p, match: {status: {conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}}}
