apiVersion: sched.test/v1
kind: Scenario
id: recovery-gates-still-hold
title: A restarted scheduler leaves the gated pods that it finds until their gates go
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-scheduling-readiness/
steps:
  - create: {node: n1}
  - create: {pod: p, gates: [sched.test/a]}
  - restart: scheduler
  - stays: {pod: p, is: unbound}
  - patch: {pod: p, merge: {spec: {schedulingGates: null}}}
  - expect: {pod: p, boundTo: n1}
