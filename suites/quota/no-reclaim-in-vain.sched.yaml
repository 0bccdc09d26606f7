apiVersion: sched.test/v1
kind: Scenario
id: quota-no-reclaim-in-vain
title: Nobody is evicted for an owner's pod that fits on no node
requires: [quota, borrowing, quota-at-placement]
reference: docs/batch.md#the-rules-for-borrowing
steps:
  - create: [{node: n1, cpu: 4}, {namespace: borrower}]
  - do: {create-elastic-queue: {queue: "${namespace}", guarantee: 2000}}
  - do: {create-elastic-queue: {queue: "${namespaces.borrower}", guarantee: 2000}}
  - create: {pod: "b${i}", count: 4, namespace: borrower, cpu: 1}
  - expect: {pods: {}, namespace: borrower, is: running, count: 4}
  - create: {pod: owner, cpu: 1, spec: {nodeSelector: {disk: ssd}}}
  - stays: [{pod: owner, is: unbound}, {pods: {}, namespace: borrower, is: removed, count: 0}]
