apiVersion: sched.test/v1
kind: Scenario
id: quota-idle-quota-is-lent
title: A queue goes beyond its guarantee while another is idle
requires: [quota, borrowing]
reference: docs/batch.md#the-rules-for-borrowing
steps:
  - create: [{node: n1, cpu: 4}, {namespace: borrower}]
  - do: {create-elastic-queue: {queue: "${namespace}", guarantee: 2000}}
  - do: {create-elastic-queue: {queue: "${namespaces.borrower}", guarantee: 2000}}
  - create: {pod: "b${i}", count: 4, namespace: borrower, cpu: 1}
  - expect: {pods: {}, namespace: borrower, is: running, count: 4}
