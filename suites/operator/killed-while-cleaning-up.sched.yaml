# The operator is killed once so many writes have been made. One that makes fewer is killed at rest.
apiVersion: sched.test/v1
kind: Scenario
id: operator-killed-while-cleaning-up
title: An operator that is killed between any two deletions finishes them when it is back
requires: [operator]
reference:
  - docs/operator.md#rules-of-the-suite
  - https://kubernetes.io/docs/concepts/overview/working-with-objects/finalizers/
controllers: [garbagecollector]
cases:
  after-1: {writes: 1}
  after-2: {writes: 2}
  after-3: {writes: 3}
  after-4: {writes: 4}
  after-5: {writes: 5}
  after-6: {writes: 6}
  after-7: {writes: 7}
  after-8: {writes: 8}
steps:
  - do: deploy-scheduler
  - expect:
      - {kind: Deployment, labels: "${param.deployedLabels}"}
      - {kind: ServiceAccount, labels: "${param.deployedLabels}"}
      - {kind: ConfigMap, labels: "${param.deployedLabels}"}
      - {kind: ClusterRoleBinding, labels: "${param.deployedLabels}"}
  - stays: {kind: "${param.resourceKind}", labels: {}}
  - fault:
      request: {verb: [create, update, patch, delete, deletecollection], by: operator}
      do: hold
      after: ${writes}
      optional: true
      as: cut
  - delete: {kind: "${param.resourceKind}", labels: {}}
  - stays: {kind: "${param.resourceKind}", labels: {}, count: {max: 1}}
  - stop: operator
  - release: {fault: cut, do: fail}
  - start: operator
  - expect: {kind: "${param.resourceKind}", labels: {}, is: gone}
  - expect:
      - {kind: Deployment, labels: "${param.deployedLabels}", is: removed}
      - {kind: ServiceAccount, labels: "${param.deployedLabels}", is: removed}
      - {kind: ConfigMap, labels: "${param.deployedLabels}", is: removed}
      - {kind: ClusterRoleBinding, labels: "${param.deployedLabels}", is: removed}
      - {kind: ClusterRole, labels: "${param.deployedLabels}", is: removed, mayNotExist: true}
      - {kind: RoleBinding, labels: "${param.deployedLabels}", is: removed, mayNotExist: true}
      - {kind: Role, labels: "${param.deployedLabels}", is: removed, mayNotExist: true}
