apiVersion: sched.test/v1
kind: Scenario
id: operator-failed-write-retried
title: A write that fails is made again
requires: [operator]
reference:
  - docs/operator.md#rules-of-the-suite
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  account: {resource: serviceaccounts, do: fail, times: 1}
  # A scheduler may have several bindings, and one that was made would hide one that never is.
  binding: {resource: clusterrolebindings, do: fail, times: 3}
  configuration: {resource: configmaps, do: fail, times: 1}
  deployment: {resource: deployments, do: fail, times: 1}
  reply-lost: {resource: deployments, do: lose-reply, times: 1}
steps:
  - fault:
      request: {verb: [create, update, patch], resource: "${resource}", by: operator}
      do: ${do}
      times: ${times}
  - do: deploy-scheduler
  - expect:
      - {kind: Deployment, labels: "${param.deployedLabels}"}
      - {kind: ServiceAccount, labels: "${param.deployedLabels}"}
      - {kind: ConfigMap, labels: "${param.deployedLabels}"}
      - {kind: ClusterRoleBinding, labels: "${param.deployedLabels}"}
  - patch:
      kind: Deployment
      labels: ${param.deployedLabels}
      json:
        - {op: copy, from: /metadata/generation, path: /status/observedGeneration}
        - {op: copy, from: /spec/replicas, path: /status/replicas}
        - {op: copy, from: /spec/replicas, path: /status/updatedReplicas}
        - {op: copy, from: /spec/replicas, path: /status/readyReplicas}
        - {op: copy, from: /spec/replicas, path: /status/availableReplicas}
        - op: add
          path: /status/conditions
          value:
            - {type: Available, status: "True", reason: MinimumReplicasAvailable}
            - {type: Progressing, status: "True", reason: NewReplicaSetAvailable}
  - expect:
      kind: ${param.resourceKind}
      labels: {}
      match: {status: {conditions: [{type: "${param.readyCondition}", status: "True"}]}}
