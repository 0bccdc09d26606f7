apiVersion: sched.test/v1
kind: Scenario
id: recovery-killed-mid-bind
title: A scheduler killed in the middle of a bind finishes the job, and counts the pod once
reference:
  - https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  bind-never-landed: {hold: hold}
  bind-landed: {hold: hold-reply}
steps:
  - create: {node: n1, cpu: 2}
  - fault: {request: bind, pod: p, do: "${hold}", as: slow}
  - create: {pod: p, cpu: 1}
  - expect: {requests: bind, pod: p}
  - stop: scheduler
  - release: {fault: slow, do: fail}
  - start: scheduler
  - expect: {pod: p, boundTo: n1}
  - create: {pod: "next-${i}", count: 2, cpu: 1}
  - expect: {pods: {}, is: bound, count: 2}
