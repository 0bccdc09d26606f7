apiVersion: sched.test/v1
kind: Scenario
id: preemption-disruption-condition
title: A victim is given the condition DisruptionTarget
# Of upstream's conformance tests since 1.31, but schedulers that evict by other means do without it.
level: should
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/workloads/pods/disruptions/#pod-disruption-conditions
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: victim, cpu: 4, nodeName: n1, annotations: {sched.test/agent: "off"}}
  - create: {pod: p, cpu: 4, priority: 1000}
  - expect: {pod: victim, is: terminating, match: {status: {conditions: [{type: DisruptionTarget, status: "True"}]}}}
