apiVersion: sched.test/v1
kind: Scenario
id: resize-shrunk-pod-is-spared
title: A pod that has shrunk is not preempted for room that it no longer holds
requires: [resize, preemption]
k8s: ">=1.33"
reference:
  - https://kubernetes.io/docs/tasks/configure-pod-container/resize-container-resources/
  - https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#preemption
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: spared, cpu: 3, priority: 10, nodeName: n1}
  - resize: {pod: spared, cpu: 1}
  - create: {pod: p, cpu: 3, priority: 1000}
  - expect: {pod: p, boundTo: n1}
  - stays: {pod: spared, match: {metadata: {deletionTimestamp: null}}}
