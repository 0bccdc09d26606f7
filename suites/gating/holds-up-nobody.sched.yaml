apiVersion: sched.test/v1
kind: Scenario
id: gating-holds-up-nobody
title: Gated pods that are older and of higher priority don't delay a plain pod
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-scheduling-readiness/
steps:
  - create: {node: n1}
  - create: {pod: "gated-${i}", count: 30, priority: 1000, labels: {kind: gated}, gates: [sched.test/a]}
  - create: {pod: plain}
  - expect: [{pod: plain, boundTo: n1}, {pods: {kind: gated}, is: unbound}]
  - patch: {pods: {kind: gated}, merge: {spec: {schedulingGates: null}}}
  - expect: {pods: {kind: gated}, boundTo: n1}
