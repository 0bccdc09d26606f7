apiVersion: sched.test/v1
kind: Scenario
id: recovery-api-outage
title: A scheduler that lost the API server for a while acts on what changed meanwhile
reference:
  - https://kubernetes.io/docs/reference/using-api/api-concepts/#efficient-detection-of-changes
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: blocker, cpu: 1, nodeName: n1}
  - create: {pod: p, cpu: 1}
  - expect: {pod: p, is: unschedulable}
  - fault: {request: &read {verb: [list, watch], resource: pods}, do: fail, status: 503, as: outage}
  - fault: {watch: pods, do: cut, optional: true}
  - expect: {requests: {<<: *read, status: 503}}
  - delete: {pod: blocker, grace: 0}
  - release: outage
  - expect: {pod: p, boundTo: n1}
