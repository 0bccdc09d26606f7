apiVersion: sched.test/v1
kind: Scenario
id: quota-nothing-evicted-while-there-is-room
title: An owner whose pod fits in what is still idle evicts nobody
requires: [quota, borrowing]
reference: docs/batch.md#the-rules-for-borrowing
steps:
  - create: [{node: n1, cpu: 4}, {namespace: borrower}]
  - do: {create-elastic-queue: {queue: "${namespace}", guarantee: 2000}}
  - do: {create-elastic-queue: {queue: "${namespaces.borrower}", guarantee: 2000}}
  - create: {pod: "b${i}", count: 3, namespace: borrower, cpu: 1}
  - expect: {pods: {}, namespace: borrower, is: running, count: 3}
  - create: {pod: owner, cpu: 1}
  - expect: [{pod: owner, is: bound}, {pods: {}, namespace: borrower, is: removed, count: 0}]
