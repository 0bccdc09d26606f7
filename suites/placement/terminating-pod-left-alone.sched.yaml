apiVersion: sched.test/v1
kind: Scenario
id: placement-terminating-pod-left-alone
title: A waiting pod that is being deleted is not bound when room appears
level: should
reference: https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: leaving, cpu: 2, merge: {metadata: {finalizers: [sched.test/keep]}}}
  - expect: {pod: leaving, is: unschedulable}
  - delete: {pod: leaving}
  - create: {node: n2, cpu: 2}
  - stays: {pod: leaving, is: unbound}
  - create: {pod: p, cpu: 2}
  - expect: {pod: p, boundTo: n2}
