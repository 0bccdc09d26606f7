apiVersion: sched.test/v1
kind: Scenario
id: preemption-victim-keeps-its-status
title: A running victim is still reported as running while it terminates
requires: [preemption]
reference:
  - https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/#pod-phase
  - https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#graceful-termination-of-preemption-victims
steps:
  - create: {node: n1, cpu: 4}
  - create:
      pod: victim
      cpu: 4
      nodeName: n1
      annotations: {sched.test/agent: "off"}
      merge: {status: {phase: Running}}
  - create: {pod: p, cpu: 4, priority: 1000}
  - expect: {pod: victim, is: terminating}
  - stays: {pod: victim, match: {status: {phase: Running}}}
