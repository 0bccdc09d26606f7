apiVersion: sched.test/v1
kind: Scenario
id: requeue-blocker-released
title: A pod is bound when the only news of its blocker is that it is gone
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
steps:
  - create: {node: n1, cpu: 1}
  # An ordinary deletion is announced by an update first, which could wake the pod in its place.
  - create: {pod: blocker, cpu: 1, nodeName: n1, merge: {metadata: {finalizers: [sched.test/keep]}}}
  - delete: {pod: blocker, grace: 0}
  - create: {pod: p, cpu: 1}
  # A scheduler may wait for a terminating pod's room without writing PodScheduled=False.
  - stays: {pod: p, is: unbound}
  - patch: {pod: blocker, merge: {metadata: {finalizers: null}}}
  - expect: {pod: p, boundTo: n1}
