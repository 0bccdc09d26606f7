apiVersion: sched.test/v1
kind: Scenario
id: recovery-work-done-while-stopped
title: What changed while the scheduler was stopped is acted on when it starts
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/#scheduling
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  pod-created: {before: [], meanwhile: {create: {pod: p}}}
  gate-removed:
    before: [{create: {pod: p, gates: [sched.test/a]}}]
    meanwhile: {patch: {pod: p, merge: {spec: {schedulingGates: null}}}}
  blocker-deleted:
    before: [{create: {pod: p, cpu: 1}}, {expect: {pod: p, is: unschedulable}}]
    meanwhile: {delete: {pod: blocker, grace: 0}}
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: blocker, cpu: 1, nodeName: n1}
  - ${before}
  - stop: scheduler
  - ${meanwhile}
  - start: scheduler
  - expect: {pod: p, boundTo: n1}
