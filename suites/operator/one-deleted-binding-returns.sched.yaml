apiVersion: sched.test/v1
kind: Scenario
id: operator-one-deleted-binding-returns
title: A deleted ClusterRoleBinding returns though the scheduler has others
requires: [operator]
reference:
  - docs/operator.md#rules-of-the-suite
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  running: {before_deletion: [], after_deletion: []}
  # An operator that is killed between two of its bindings comes back to the same state.
  stopped: {before_deletion: {stop: operator}, after_deletion: {start: operator}}
steps:
  - do: deploy-scheduler
  - expect: {kind: Deployment, labels: "${param.deployedLabels}"}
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
  - stays: {kind: "${param.resourceKind}", labels: {}}
  - expect: {kind: ClusterRoleBinding, labels: "${param.deployedLabels}", as: before}
  - ${before_deletion}
  - delete: {kind: ClusterRoleBinding, name: "${before.metadata.name}"}
  - ${after_deletion}
  - expect:
      kind: ClusterRoleBinding
      labels: ${param.deployedLabels}
      match: {metadata: {uid: {$not: "${before.metadata.uid}"}}, roleRef: {name: "${before.roleRef.name}"}}
      count: {min: 1}
