apiVersion: sched.test/v1
kind: Scenario
id: eviction-needs-a-spare-node
title: A busy node keeps its pods until another can take them
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#lownodeutilization
  - https://github.com/kubernetes-sigs/descheduler/issues/566
level: ${level}
cases:
  full: {level: must, others: [{node: other, cpu: 10}, {pod: load, cpu: 10, nodeName: other}]}
  cordoned: {level: must, others: [{node: other, cpu: 10, unschedulable: true}]}
  tainted: {level: must, others: [{node: other, cpu: 10, taints: "dedicated=db:NoSchedule"}]}
  not-ready:
    level: must
    others: [{node: other, cpu: 10, merge: {status: {conditions: [{type: Ready, status: "False"}]}}}]
  # It has room, so a move does no harm.
  half-full: {level: should, others: [{node: other, cpu: 10}, {pod: load, cpu: 5, nodeName: other}]}
waive: {no-crash: A cluster with one ready node may be reported as an error.}
steps:
  - create: {node: hot, cpu: 10}
  - create: ${others}
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: "web-${i}", count: 10, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - do: relieve-busy-nodes
  - expect: {requests: evict, count: 0}
  - create: {node: cold, cpu: 10}
  - do: relieve-busy-nodes
  - expect: {pods: {app: web}, is: evicted, count: {min: 1}}
