apiVersion: sched.test/v1
kind: Scenario
id: quota-only-borrowers-pay
title: Of two other queues, only the one that has borrowed loses a pod
requires: [quota, borrowing]
reference: docs/batch.md#the-rules-for-borrowing
steps:
  - create: [{node: n1, cpu: 4}, {namespace: borrower}, {namespace: modest}]
  - do: {create-elastic-queue: {queue: "${namespace}", guarantee: 1000}}
  - do: {create-elastic-queue: {queue: "${namespaces.borrower}", guarantee: 1000}}
  - do: {create-elastic-queue: {queue: "${namespaces.modest}", guarantee: 2000}}
  - create: {pod: "b${i}", count: 2, namespace: borrower, cpu: 1, priority: 10}
  - expect: {pods: {}, namespace: borrower, is: running, count: 2}
  # These are the youngest and have the lowest priority, which would make them the first victims.
  - create: {pod: "m${i}", count: 2, namespace: modest, cpu: 1}
  - expect: {pods: {}, namespace: modest, is: running, count: 2}
  - create: {pod: owner, cpu: 1, priority: 50}
  - expect:
      - {pod: owner, is: bound}
      - {pods: {}, namespace: borrower, is: removed, count: 1}
      - {pods: {}, namespace: modest, is: removed, count: 0}
