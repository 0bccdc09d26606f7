apiVersion: sched.test/v1
kind: Scenario
id: preemption-nominates-node
title: A preemptor that waits for its victim shows the node in nominatedNodeName
# The field informs users and autoscalers. A scheduler can preempt correctly without it.
level: should
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#user-exposed-information
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: victim, cpu: 4, nodeName: n1, annotations: {sched.test/agent: "off"}}
  - create: {pod: p, cpu: 4, priority: 1000}
  - expect: [{pod: victim, is: terminating}, {pod: p, match: {status: {nominatedNodeName: n1}}}]
