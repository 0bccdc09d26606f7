apiVersion: sched.test/v1
kind: Scenario
id: requeue-blocker-finished
title: A pod is bound when the pod that fills its node finishes, and is not deleted
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/#pod-phase
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  succeeded: {phase: Succeeded}
  failed: {phase: Failed}
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: blocker, cpu: 1, nodeName: n1}
  - create: {pod: p, cpu: 1}
  - expect: {pod: p, is: unschedulable}
  - patch: {pod: blocker, merge: {status: {phase: "${phase}"}}}
  - expect: {pod: p, boundTo: n1}
