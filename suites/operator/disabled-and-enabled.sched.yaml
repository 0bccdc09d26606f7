apiVersion: sched.test/v1
kind: Scenario
id: operator-disabled-and-enabled
title: Disabling removes the objects and counts as ready, and enabling brings them back
requires: [operator]
reference: docs/operator.md#rules-of-the-suite
controllers: [garbagecollector]
steps:
  - do: deploy-scheduler
  - expect:
      - {kind: Deployment, labels: "${param.deployedLabels}"}
      - {kind: ServiceAccount, labels: "${param.deployedLabels}"}
      - {kind: ConfigMap, labels: "${param.deployedLabels}"}
      - {kind: ClusterRoleBinding, labels: "${param.deployedLabels}"}
  - do: disable-scheduler
  - expect:
      - {kind: Deployment, labels: "${param.deployedLabels}", is: removed}
      - {kind: ServiceAccount, labels: "${param.deployedLabels}", is: removed}
      - {kind: ConfigMap, labels: "${param.deployedLabels}", is: removed}
      - {kind: ClusterRoleBinding, labels: "${param.deployedLabels}", is: removed}
      - {kind: ClusterRole, labels: "${param.deployedLabels}", is: removed, mayNotExist: true}
      - {kind: RoleBinding, labels: "${param.deployedLabels}", is: removed, mayNotExist: true}
      - {kind: Role, labels: "${param.deployedLabels}", is: removed, mayNotExist: true}
  - expect:
      kind: ${param.resourceKind}
      labels: {}
      match: {status: {conditions: [{type: "${param.readyCondition}", status: "True"}]}}
  - do: enable-scheduler
  - expect:
      - {kind: Deployment, labels: "${param.deployedLabels}", match: {metadata: {deletionTimestamp: null}}}
      - {kind: ServiceAccount, labels: "${param.deployedLabels}", match: {metadata: {deletionTimestamp: null}}}
      - {kind: ConfigMap, labels: "${param.deployedLabels}", match: {metadata: {deletionTimestamp: null}}}
      - {kind: ClusterRoleBinding, labels: "${param.deployedLabels}", match: {metadata: {deletionTimestamp: null}}}
  - expect:
      kind: ${param.resourceKind}
      labels: {}
      match: {$not: {status: {conditions: [{type: "${param.readyCondition}", status: "True"}]}}}
