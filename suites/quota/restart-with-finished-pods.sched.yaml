apiVersion: sched.test/v1
kind: Scenario
id: quota-restart-with-finished-pods
title: After a restart, pods that have finished are not charged
requires: [quota, proxy]
reference: docs/batch.md#the-rules-for-queues
steps:
  - create: {node: n1}
  - do: {create-queue: {queue: "${namespace}", cpu: 2000}}
  - create: [{pod: done, cpu: 1}, {pod: broken, cpu: 1}]
  - expect: [{pod: done, is: running}, {pod: broken, is: running}]
  - patch: [{pod: done, merge: {status: {phase: Succeeded}}}, {pod: broken, merge: {status: {phase: Failed}}}]
  - do: restart-queueing
  - create: {pod: "next-${i}", count: 3, cpu: 1, labels: {turn: next}}
  - expect: {pods: {turn: next}, is: bound, count: 2}
