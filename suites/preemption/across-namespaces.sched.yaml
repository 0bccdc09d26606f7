apiVersion: sched.test/v1
kind: Scenario
id: preemption-across-namespaces
title: A pod preempts one in another namespace
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#preemption
steps:
  - create: [{node: n1, cpu: 4}, {namespace: other}]
  - create: {pod: victim, namespace: other, cpu: 4, nodeName: n1}
  - create: {pod: p, cpu: 4, priority: 1000}
  - expect: [{pod: victim, namespace: other, is: gone}, {pod: p, boundTo: n1}]
