apiVersion: sched.test/v1
kind: Scenario
id: operator-deleted-while-stopped
title: A resource that is deleted while the operator is stopped waits for it to clean up
requires: [operator]
reference:
  - docs/operator.md#rules-of-the-suite
  - https://kubernetes.io/docs/concepts/overview/working-with-objects/finalizers/
controllers: [garbagecollector]
cases:
  untouched: {meanwhile: []}
  object-gone-already: {meanwhile: {delete: {kind: ConfigMap, labels: "${param.deployedLabels}"}}}
steps:
  - do: deploy-scheduler
  - expect:
      - {kind: Deployment, labels: "${param.deployedLabels}"}
      - {kind: ServiceAccount, labels: "${param.deployedLabels}"}
      - {kind: ConfigMap, labels: "${param.deployedLabels}"}
      - {kind: ClusterRoleBinding, labels: "${param.deployedLabels}"}
  - stays: {kind: "${param.resourceKind}", labels: {}}
  - stop: operator
  - delete: {kind: "${param.resourceKind}", labels: {}}
  - expect: {kind: "${param.resourceKind}", labels: {}, is: terminating}
  - ${meanwhile}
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
