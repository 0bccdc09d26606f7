apiVersion: sched.test/v1
kind: Scenario
id: quota-no-evicting-in-turn
title: The replacement of an evicted borrower waits, and evicts nobody
requires: [quota, borrowing]
reference: docs/batch.md#the-rules-for-borrowing
steps:
  - create: [{node: n1, cpu: 4}, {namespace: borrower}]
  - do: {create-elastic-queue: {queue: "${namespace}", guarantee: 2000}}
  - do: {create-elastic-queue: {queue: "${namespaces.borrower}", guarantee: 2000}}
  - create: {pod: "b${i}", count: 4, namespace: borrower, cpu: 1}
  - expect: {pods: {}, namespace: borrower, is: running, count: 4}
  - create: {pod: owner, cpu: 2}
  - expect: [{pod: owner, is: running}, {pods: {}, namespace: borrower, is: removed, count: 2}]
  - create: {pod: "again-${i}", count: 2, namespace: borrower, cpu: 1, labels: {turn: again}}
  - stays:
      - {pods: {turn: again}, namespace: borrower, is: unbound}
      - {pod: owner, is: removed, count: 0}
      - {pods: {}, namespace: borrower, is: removed, count: 2}
  - delete: {pod: owner}
  - expect: {pods: {turn: again}, namespace: borrower, is: bound}
