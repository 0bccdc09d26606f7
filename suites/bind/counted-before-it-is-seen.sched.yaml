apiVersion: sched.test/v1
kind: Scenario
id: bind-counted-before-it-is-seen
title: A pod that was bound keeps its room though the watch has yet to report it
reference: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
steps:
  - create: {node: n1, cpu: 1}
  - fault: {request: bind, pod: p, do: hold, as: slow}
  - create: {pod: p, cpu: 1}
  - expect: {requests: bind, pod: p}
  - create: {pod: rival, cpu: 1}
  - fault: {watch: pods, do: pause, optional: true, as: lag}
  - release: slow
  - expect: {pod: p, boundTo: n1}
  # A small node joins: a reason to try the rival again, and no place for it.
  - create: {node: small, cpu: 500m}
  - stays: {pod: rival, is: unbound}
  - release: lag
  - delete: {pod: p}
  - expect: {pod: rival, boundTo: n1}
