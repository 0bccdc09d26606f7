apiVersion: sched.test/v1
kind: Scenario
id: resize-victim-counts-at-held-size
title: Preemption frees what a victim holds, whichever way that is being resized
requires: [resize, preemption]
k8s: ">=1.33"
reference:
  - https://kubernetes.io/docs/tasks/configure-pod-container/resize-container-resources/
  - https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#preemption
cases:
  growing: {old: 1, new: 3}
  shrinking: {old: 3, new: 1}
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: victim, cpu: "${old}", priority: 10, nodeName: n1}
  - resize: {pod: victim, cpu: "${new}", until: allocated}
  - create: {pod: p, cpu: 3, priority: 1000}
  - expect: [{pod: victim, is: gone}, {pod: p, boundTo: n1}]
