apiVersion: sched.test/v1
kind: Scenario
id: operator-deletion-removes-all
title: Deleting the resource removes all that was made for it, and a new one gets it all again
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
  - delete: {kind: "${param.resourceKind}", labels: {}}
  - expect: {kind: "${param.resourceKind}", labels: {}, is: gone}
  - expect:
      - {kind: Deployment, labels: "${param.deployedLabels}", is: gone}
      - {kind: ServiceAccount, labels: "${param.deployedLabels}", is: gone}
      - {kind: ConfigMap, labels: "${param.deployedLabels}", is: gone}
      - {kind: ClusterRoleBinding, labels: "${param.deployedLabels}", is: gone}
      - {kind: ClusterRole, labels: "${param.deployedLabels}", is: gone, mayNotExist: true}
      - {kind: RoleBinding, labels: "${param.deployedLabels}", is: gone, mayNotExist: true}
      - {kind: Role, labels: "${param.deployedLabels}", is: gone, mayNotExist: true}
  - do: deploy-scheduler
  - expect:
      - {kind: Deployment, labels: "${param.deployedLabels}"}
      - {kind: ServiceAccount, labels: "${param.deployedLabels}"}
      - {kind: ConfigMap, labels: "${param.deployedLabels}"}
      - {kind: ClusterRoleBinding, labels: "${param.deployedLabels}"}
