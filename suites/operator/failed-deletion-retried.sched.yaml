apiVersion: sched.test/v1
kind: Scenario
id: operator-failed-deletion-retried
title: The resource stays until a deletion that failed has been made
requires: [operator]
reference:
  - docs/operator.md#rules-of-the-suite
  - https://kubernetes.io/docs/concepts/overview/working-with-objects/finalizers/
controllers: [garbagecollector]
steps:
  - do: deploy-scheduler
  - expect:
      - {kind: Deployment, labels: "${param.deployedLabels}"}
      - {kind: ServiceAccount, labels: "${param.deployedLabels}"}
      - {kind: ConfigMap, labels: "${param.deployedLabels}"}
      - {kind: ClusterRoleBinding, labels: "${param.deployedLabels}"}
  - stays: {kind: "${param.resourceKind}", labels: {}}
  - fault:
      request: &deletion {verb: [delete, deletecollection], resource: clusterrolebindings, by: operator}
      do: fail
      as: refusing
  - delete: {kind: "${param.resourceKind}", labels: {}}
  - expect: {requests: *deletion}
  - stays: {kind: "${param.resourceKind}", labels: {}, is: terminating}
  - release: refusing
  - expect: {kind: "${param.resourceKind}", labels: {}, is: gone, within: 30s}
  - expect:
      - {kind: Deployment, labels: "${param.deployedLabels}", is: removed}
      - {kind: ServiceAccount, labels: "${param.deployedLabels}", is: removed}
      - {kind: ConfigMap, labels: "${param.deployedLabels}", is: removed}
      - {kind: ClusterRoleBinding, labels: "${param.deployedLabels}", is: removed}
      - {kind: ClusterRole, labels: "${param.deployedLabels}", is: removed, mayNotExist: true}
      - {kind: RoleBinding, labels: "${param.deployedLabels}", is: removed, mayNotExist: true}
      - {kind: Role, labels: "${param.deployedLabels}", is: removed, mayNotExist: true}
