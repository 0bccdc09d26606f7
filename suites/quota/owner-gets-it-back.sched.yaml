apiVersion: sched.test/v1
kind: Scenario
id: quota-owner-gets-it-back
title: An owner takes back as much as it needs, and no more
requires: [quota, borrowing]
reference: docs/batch.md#the-rules-for-borrowing
cases:
  part: {cpu: 1, meanwhile: []}
  all: {cpu: 2, meanwhile: []}
  after-restart: {cpu: 1, meanwhile: {do: restart-queueing}}
steps:
  - create: [{node: n1, cpu: 4}, {namespace: borrower}]
  - do: {create-elastic-queue: {queue: "${namespace}", guarantee: 2000}}
  - do: {create-elastic-queue: {queue: "${namespaces.borrower}", guarantee: 2000}}
  - create: {pod: "b${i}", count: 4, namespace: borrower, cpu: 1}
  - expect: {pods: {}, namespace: borrower, is: running, count: 4}
  - ${meanwhile}
  - create: {pod: owner, cpu: "${cpu}"}
  - expect: [{pod: owner, is: bound}, {pods: {}, namespace: borrower, is: removed, count: "${cpu}"}]
