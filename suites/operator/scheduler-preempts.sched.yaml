apiVersion: sched.test/v1
kind: Scenario
id: operator-scheduler-preempts
title: The deployed scheduler's role lets it preempt
requires: [operator, images, preemption]
reference: docs/operator.md#rules-of-the-suite
controllers: [deployment, replicaset]
steps:
  - create: {node: n1, resources: {sched.test/slot: 1}}
  - create: {pod: victim, nodeName: n1, resources: {sched.test/slot: 1}}
  - do: deploy-scheduler
  - create: {pod: p, priority: 100, resources: {sched.test/slot: 1}, spec: {schedulerName: "${param.deployedName}"}}
  - expect: {pod: p, is: bound, within: 30s}
