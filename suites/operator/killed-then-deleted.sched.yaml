# The operator is killed once so many writes have been made. One that makes fewer is killed at rest.
apiVersion: sched.test/v1
kind: Scenario
id: operator-killed-then-deleted
title: What a killed operator had made so far is removed with the resource
requires: [operator]
reference:
  - docs/operator.md#rules-of-the-suite
  - https://kubernetes.io/docs/concepts/overview/working-with-objects/finalizers/
controllers: [garbagecollector]
cases:
  after-1: {writes: 1}
  after-4: {writes: 4}
steps:
  - fault:
      request: {verb: [create, update, patch, delete, deletecollection], by: operator}
      do: hold
      after: ${writes}
      optional: true
      as: cut
  - do: deploy-scheduler
  - stays: {kind: "${param.resourceKind}", labels: {}}
  - stop: operator
  - release: {fault: cut, do: fail}
  - delete: {kind: "${param.resourceKind}", labels: {}}
  - start: operator
  - expect: {kind: "${param.resourceKind}", labels: {}, is: gone}
  - expect:
      - {kind: Deployment, labels: "${param.deployedLabels}", is: removed, mayNotExist: true}
      - {kind: ServiceAccount, labels: "${param.deployedLabels}", is: removed, mayNotExist: true}
      - {kind: ConfigMap, labels: "${param.deployedLabels}", is: removed, mayNotExist: true}
      - {kind: ClusterRoleBinding, labels: "${param.deployedLabels}", is: removed, mayNotExist: true}
      - {kind: ClusterRole, labels: "${param.deployedLabels}", is: removed, mayNotExist: true}
      - {kind: RoleBinding, labels: "${param.deployedLabels}", is: removed, mayNotExist: true}
      - {kind: Role, labels: "${param.deployedLabels}", is: removed, mayNotExist: true}
