apiVersion: sched.test/v1
kind: Scenario
id: operator-restart-changes-nothing
title: A restarted operator neither replaces nor rolls what it had made
requires: [operator]
reference:
  - docs/operator.md#rules-of-the-suite
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
steps:
  - do: deploy-scheduler
  - expect: {kind: Deployment, labels: "${param.deployedLabels}"}
  - stays: {kind: "${param.resourceKind}", labels: {}}
  - expect:
      - {kind: Deployment, labels: "${param.deployedLabels}", as: before}
      - {kind: ServiceAccount, labels: "${param.deployedLabels}", as: account}
  - restart: operator
  - stays:
      - kind: Deployment
        labels: ${param.deployedLabels}
        match: {metadata: {uid: "${before.metadata.uid}"}, spec: {$exact: "${before.spec}"}}
      - kind: ServiceAccount
        labels: ${param.deployedLabels}
        match: {metadata: {uid: "${account.metadata.uid}"}}
