apiVersion: sched.test/v1
kind: Scenario
id: preemption-replica-sets
title: When a large pod of top priority arrives, the higher ReplicaSets end up with the room that is left
requires: [preemption]
controllers: [replicaset]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#preemption
steps:
  - create: {node: n1, cpu: 6}
  - create:
      - &class {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: "${namespace}-0"}, value: 10}
      - {<<: *class, metadata: {name: "${namespace}-1"}, value: 20}
      - {<<: *class, metadata: {name: "${namespace}-2"}, value: 30}
  - create:
      apiVersion: apps/v1
      kind: ReplicaSet
      count: 3
      metadata: {name: "rank-${i}"}
      spec:
        replicas: 2
        selector: {matchLabels: {rank: "r${i}"}}
        template:
          metadata: {labels: {rank: "r${i}"}}
          spec:
            priorityClassName: ${namespace}-${i}
            containers: [{name: main, image: sched.test/pause, resources: {requests: {cpu: 1}}}]
  - expect: {pods: {}, is: running, count: {min: 6}}
  - create: {pod: top, cpu: 3, priority: 1000}
  # Whichever victims are chosen first, their replacements preempt the lower pods until this holds.
  - expect:
      - {pod: top, boundTo: n1}
      - {pods: {rank: r2}, is: bound, count: 2}
      - {pods: {rank: r1}, is: bound, count: 1}
      - {pods: {rank: r0}, is: bound, count: 0}
