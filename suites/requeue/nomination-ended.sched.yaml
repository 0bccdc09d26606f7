apiVersion: sched.test/v1
kind: Scenario
id: requeue-nomination-ended
title: A pod that only a nominated pod kept out is bound when that nomination ends
level: ${level}
requires: [preemption, proxy]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  nominee-deleted: {level: must, change: {delete: {pod: big}}}
  # The docs say only that the scheduler may use another node while it waits for the victims.
  nominee-bound-elsewhere: {level: should, change: {create: {node: n2, cpu: 4, taints: ["big-only:NoSchedule"]}}}
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: victim, cpu: 2, nodeName: n1, annotations: {sched.test/agent: "off"}}
  - create: {pod: big, cpu: 4, priority: 1000, spec: {tolerations: [{key: big-only, operator: Exists}]}}
  - expect: {pod: victim, is: terminating}
  - stays: {pod: big, is: unbound}
  # A scheduler that keeps no room for the first pod binds this one at once. Its priority keeps it from being preempted.
  - create: {pod: p, cpu: 2, priority: 1000}
  - stays: {pod: p}
  - ${change}
  - expect: {pod: p, boundTo: n1}
