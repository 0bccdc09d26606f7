apiVersion: sched.test/v1
kind: Scenario
id: requeue-node-grown
title: A pod is bound when its node's allocatable grows enough
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  cpu: {resource: cpu, before: {cpu: 1}}
  memory: {resource: memory, before: {memory: 1}}
  ephemeral-storage: {resource: ephemeral-storage, before: {ephemeral-storage: 1}}
  extended: {resource: sched.test/fpga, before: {sched.test/fpga: 1}}
  extended-appears: {resource: sched.test/fpga, before: {}}
steps:
  # Capacity is ample from the start, where there is any: allocatable is what counts.
  - create: {node: n1, merge: {status: {allocatable: "${before}"}}}
  - create: {pod: p, resources: {"${resource}": 2}}
  - expect: {pod: p, is: unschedulable}
  - patch: {node: n1, merge: {status: {allocatable: {"${resource}": 2}}}}
  - expect: {pod: p, boundTo: n1}
