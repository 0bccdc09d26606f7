apiVersion: sched.test/v1
kind: Scenario
id: preemption-victim-keeps-its-status
title: A running victim is still reported as running while it terminates
requires: [preemption]
reference: https://github.com/kubernetes/kubernetes/pull/126691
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
