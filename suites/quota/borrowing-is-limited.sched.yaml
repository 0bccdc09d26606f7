apiVersion: sched.test/v1
kind: Scenario
id: quota-borrowing-is-limited
title: A queue borrows no more than its limit allows
requires: [quota, borrowing]
reference: docs/batch.md#the-rules-for-borrowing
steps:
  - create: [{node: n1, cpu: 4}, {namespace: lender}]
  - do: {create-elastic-queue: {queue: "${namespaces.lender}", guarantee: 3000}}
  - do: {create-elastic-queue: {queue: "${namespace}", guarantee: 1000, borrowable: 1000, cpu: 2000}}
  - create: {pod: "p${i}", count: 4, cpu: 1}
  - expect: {pods: {}, is: bound, count: 2}
