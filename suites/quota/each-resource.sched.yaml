apiVersion: sched.test/v1
kind: Scenario
id: quota-each-resource
title: The limit of each resource may be reached exactly, and not passed
requires: [quota]
reference: docs/batch.md#the-rules-for-queues
cases:
  cpu: {limits: {queue: "${namespace}", cpu: 1500}, large: {cpu: 1400m}, over: {cpu: 200m}, rest: {cpu: 100m}}
  memory: {limits: {queue: "${namespace}", memory: 1500}, large: {memory: 1400M}, over: {memory: 200M}, rest: {memory: 100M}}
  # Some schedulers can limit no other extended resource than this one.
  extended:
    limits: {queue: "${namespace}", gpus: 3}
    large: {nvidia.com/gpu: 2}
    over: {nvidia.com/gpu: 2}
    rest: {nvidia.com/gpu: 1}
steps:
  - create: {node: n1, resources: {nvidia.com/gpu: 8}}
  - do: {create-queue: "${limits}"}
  - create: {pod: large, resources: "${large}"}
  - expect: {pod: large, is: bound}
  - create: {pod: over, resources: "${over}"}
  - stays: {pod: over, is: unbound}
  # A queue may serve its pods strictly in order.
  - delete: {pod: over}
  - create: {pod: rest, resources: "${rest}"}
  - expect: {pod: rest, is: bound}
