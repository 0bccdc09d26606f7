# A request that RBAC refuses breaks the invariant no-forbidden.
apiVersion: sched.test/v1
kind: Scenario
id: operator-scheduler-schedules
title: The deployed scheduler runs under its own account, takes its Lease and binds a pod
requires: [operator, images]
reference:
  - docs/operator.md#rules-of-the-suite
  - https://kubernetes.io/docs/tasks/extend-kubernetes/configure-multiple-schedulers/
controllers: [deployment, replicaset]
steps:
  - create: {node: n1}
  - do: deploy-scheduler
  - create: {pod: p, spec: {schedulerName: "${param.deployedName}"}}
  - expect: {pod: p, is: bound, within: 30s}
  - expect:
      kind: ${param.resourceKind}
      labels: {}
      match: {status: {conditions: [{type: "${param.readyCondition}", status: "True"}]}}
      within: 30s
  - expect:
      - {requests: {verb: bind, by: deployed}, pod: p}
      - {requests: {verb: [update, patch], resource: leases, by: deployed, status: 200}, within: 30s}
  - create: {pod: huge, cpu: 1000, spec: {schedulerName: "${param.deployedName}"}}
  - expect: {pod: huge, is: unschedulable}
  - expect: {requests: {resource: events, by: deployed, status: 201}}
