apiVersion: sched.test/v1
kind: Scenario
id: operator-created-disabled
title: A resource that is created disabled gets no objects, and counts as ready
requires: [operator]
reference: docs/operator.md#rules-of-the-suite
steps:
  - do: deploy-disabled-scheduler
  - expect:
      kind: ${param.resourceKind}
      labels: {}
      match: {status: {conditions: [{type: "${param.readyCondition}", status: "True"}]}}
  - stays:
      - {kind: Deployment, labels: "${param.deployedLabels}", count: 0, mayNotExist: true}
      - {kind: ServiceAccount, labels: "${param.deployedLabels}", count: 0, mayNotExist: true}
      - {kind: ConfigMap, labels: "${param.deployedLabels}", count: 0, mayNotExist: true}
      - {kind: ClusterRoleBinding, labels: "${param.deployedLabels}", count: 0, mayNotExist: true}
