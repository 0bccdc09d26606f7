apiVersion: sched.test/v1
kind: Scenario
id: preemption-policy-never
title: A pod whose class says never to preempt waits for room
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#non-preempting-priority-class
steps:
  - create:
      - {node: n1, cpu: 4}
      - apiVersion: scheduling.k8s.io/v1
        kind: PriorityClass
        metadata: {name: "${namespace}"}
        value: 1000
        preemptionPolicy: Never
  - create: {pod: occupant, cpu: 4, nodeName: n1}
  - create: {pod: p, cpu: 4, spec: {priorityClassName: "${namespace}"}}
  - expect: [{pod: p, is: unschedulable}, {pods: {}, is: removed, count: 0}]
  - delete: {pod: occupant}
  - expect: {pod: p, boundTo: n1}
