apiVersion: sched.test/v1
kind: Scenario
id: devices-plugin-preemption
title: A pod preempts the user of a device plugin's resource
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#preemption
steps:
  - create: {node: n1, resources: {sched.test/card: 1}}
  - create: {pod: victim, cpu: 1, resources: {sched.test/card: 1}, priority: 10, nodeName: n1}
  - create: {pod: p, cpu: 1, resources: {sched.test/card: 1}, priority: 1000}
  - expect: [{pod: victim, is: gone}, {pod: p, boundTo: n1}]
