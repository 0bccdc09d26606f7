apiVersion: sched.test/v1
kind: Scenario
id: quota-restart
title: After a restart, running pods are charged before a waiting pod is let in
requires: [quota, proxy]
reference: docs/batch.md#the-rules-for-queues
cases:
  prompt-list: {delay: [], meanwhile: []}
  late-list:
    delay: {fault: {request: {verb: list, resource: pods}, do: hold-reply, as: late}}
    meanwhile: [expect: {requests: {verb: list, resource: pods}}, stays: {pod: next, is: unbound}, release: late]
steps:
  - create: {node: n1}
  - do: {create-queue: {queue: "${namespace}", cpu: 2000}}
  # The waiting pod's name comes first in a list.
  - create: {pod: "running-${i}", count: 20, cpu: 100m}
  - expect: {pods: {}, is: running, count: 20}
  - create: {pod: next, cpu: 100m}
  - stays: {pod: next, is: unbound}
  - ${delay}
  - do: restart-queueing
  - ${meanwhile}
  - stays: {pod: next, is: unbound}
  - delete: {pod: running-0}
  - expect: {pod: next, is: bound}
