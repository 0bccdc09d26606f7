apiVersion: sched.test/v1
kind: Scenario
id: gating-ungated-alone
title: Removing one pod's gate frees that pod and no other
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-scheduling-readiness/
steps:
  - create: {node: n1}
  - create:
      - {pod: first, gates: [sched.test/a]}
      - {pod: second, gates: [sched.test/a]}
      - {pod: plain}
  - expect: {pod: plain, boundTo: n1}
  - patch: {pod: second, merge: {spec: {schedulingGates: null}}}
  - expect: [{pod: second, boundTo: n1}, {pod: first, is: unbound}]
  - patch: {pod: first, merge: {spec: {schedulingGates: null}}}
  - expect: {pod: first, boundTo: n1}
