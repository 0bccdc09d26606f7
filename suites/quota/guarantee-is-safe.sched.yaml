apiVersion: sched.test/v1
kind: Scenario
id: quota-guarantee-is-safe
title: A queue is not pushed below its guarantee, even for pods of higher priority
requires: [quota, borrowing]
reference: docs/batch.md#the-rules-for-borrowing
steps:
  - create: [{node: n1, cpu: 4}, {namespace: borrower}]
  - do: {create-elastic-queue: {queue: "${namespace}", guarantee: 2000}}
  - do: {create-elastic-queue: {queue: "${namespaces.borrower}", guarantee: 2000}}
  - create: {pod: "b${i}", count: 4, namespace: borrower, cpu: 1}
  - expect: {pods: {}, namespace: borrower, is: running, count: 4}
  - create: {pod: owner, cpu: 2, priority: 50}
  - expect: [{pod: owner, is: running}, {pods: {}, namespace: borrower, is: removed, count: 2}]
  - create: {pod: greedy, cpu: 1, priority: 50}
  - stays: [{pod: greedy, is: unbound}, {pods: {}, namespace: borrower, is: removed, count: 2}]
