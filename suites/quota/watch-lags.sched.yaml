apiVersion: sched.test/v1
kind: Scenario
id: quota-watch-lags
title: The limit holds while the watch does not show the scheduler its own binds
requires: [quota, proxy]
reference: docs/batch.md#the-rules-for-queues
steps:
  - create: {node: n1, taints: ["closed:NoSchedule"]}
  - do: {create-queue: {queue: "${namespace}", cpu: 2000}}
  - create: {pod: "p${i}", count: 4, cpu: 1}
  - stays: {pods: {}, is: unbound}
  - fault: {watch: pods, do: pause, as: lag}
  - patch: {node: n1, merge: {spec: {taints: null}}}
  - expect: {pods: {}, is: bound, count: 2}
  - release: lag
  - stays: {pods: {}, is: bound, count: 2}
