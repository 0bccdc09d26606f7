apiVersion: sched.test/v1
kind: Scenario
id: gating-not-reported-unschedulable
title: A gated pod keeps the reason SchedulingGated, on which autoscalers add no node for it
level: should
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-scheduling-readiness/
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: p, cpu: 2, gates: [sched.test/a]}
  - stays: {pod: p, match: {status: {conditions: [{type: PodScheduled, reason: SchedulingGated}]}}}
  - patch: {pod: p, merge: {spec: {schedulingGates: null}}}
  - expect: {pod: p, is: unschedulable}
