apiVersion: sched.test/v1
kind: Scenario
id: preemption-any-obstacle
title: A pod preempts one of lower priority that has its host port or the last pod slot
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#preemption
cases:
  host-port: {pods: 10, spec: {containers: [{ports: [{containerPort: 80, hostPort: 8080}]}]}}
  pod-count: {pods: 1, spec: {}}
steps:
  - create: {node: n1, pods: "${pods}"}
  - create: {pod: victim, nodeName: n1, spec: "${spec}"}
  - create: {pod: p, priority: 1000, spec: "${spec}"}
  - expect: [{pod: victim, is: gone}, {pod: p, boundTo: n1}]
