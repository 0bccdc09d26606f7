apiVersion: sched.test/v1
kind: Scenario
id: recovery-watch-lost
title: A change that a lost watch never delivered still frees the pod that waited for it
reference:
  - https://kubernetes.io/docs/reference/using-api/api-concepts/#efficient-detection-of-changes
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  pods-cut: {resource: pods, end: cut, change: &free {delete: {pod: blocker, grace: 0}}}
  pods-expired: {resource: pods, end: expire, change: *free}
  pods-expired-blocker-finished:
    resource: pods
    end: expire
    change: {patch: {pod: blocker, merge: {status: {phase: Succeeded}}}}
  nodes-cut: {resource: nodes, end: cut, change: &join {create: {node: n2}}}
  nodes-expired: {resource: nodes, end: expire, change: *join}
  nodes-expired-node-grown:
    resource: nodes
    end: expire
    change: {patch: {node: n1, merge: {status: {capacity: {cpu: 2}, allocatable: {cpu: 2}}}}}
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: blocker, cpu: 1, nodeName: n1}
  - create: {pod: p, cpu: 1}
  - expect: {pod: p, is: unschedulable}
  - fault: {watch: "${resource}", do: pause, as: gap}
  - ${change}
  - fault: {watch: "${resource}", do: "${end}"}
  - release: gap
  - expect: {pod: p, is: bound}
