apiVersion: sched.test/v1
kind: Scenario
id: resize-shrinking-allows-preemption
title: A pod preempts once a neighbour that it can't preempt has shrunk
requires: [resize, preemption, proxy]
k8s: ">=1.33"
reference:
  - https://kubernetes.io/docs/tasks/configure-pod-container/resize-container-resources/
  - https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#preemption
steps:
  - create: {node: n1, cpu: 4}
  - create:
      - {pod: important, cpu: 3, priority: 2000, nodeName: n1}
      - {pod: victim, cpu: 1, priority: 10, nodeName: n1}
  - create: {pod: p, cpu: 3, priority: 1000}
  - expect: {pod: p, is: unschedulable}
  - resize: {pod: important, cpu: 1}
  - expect: [{pod: victim, is: gone}, {pod: p, boundTo: n1}]
