# Some schedulers never evict a pod for one of lower priority.
apiVersion: sched.test/v1
kind: Scenario
id: quota-owner-of-lower-priority
title: An owner takes its guarantee back from pods of higher priority
level: should
requires: [quota, borrowing]
reference: docs/batch.md#the-rules-for-borrowing
steps:
  - create: [{node: n1, cpu: 4}, {namespace: borrower}]
  - do: {create-elastic-queue: {queue: "${namespace}", guarantee: 2000}}
  - do: {create-elastic-queue: {queue: "${namespaces.borrower}", guarantee: 2000}}
  - create: {pod: "b${i}", count: 4, namespace: borrower, cpu: 1, priority: 50}
  - expect: {pods: {}, namespace: borrower, is: running, count: 4}
  - create: {pod: owner, cpu: 1}
  - expect: [{pod: owner, is: bound}, {pods: {}, namespace: borrower, is: removed, count: 1}]
