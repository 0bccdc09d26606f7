# The operator is killed once so many writes have been made. One that makes fewer is killed at rest.
apiVersion: sched.test/v1
kind: Scenario
id: operator-killed-while-deploying
title: An operator that is killed between any two writes finishes the work when it is back
requires: [operator]
reference:
  - docs/operator.md#rules-of-the-suite
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  after-1: {writes: 1}
  after-2: {writes: 2}
  after-3: {writes: 3}
  after-4: {writes: 4}
  after-5: {writes: 5}
  after-6: {writes: 6}
  after-7: {writes: 7}
  after-8: {writes: 8}
  after-9: {writes: 9}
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
  - start: operator
  - expect:
      - {kind: Deployment, labels: "${param.deployedLabels}"}
      - {kind: ServiceAccount, labels: "${param.deployedLabels}"}
      - {kind: ConfigMap, labels: "${param.deployedLabels}"}
      - {kind: ClusterRoleBinding, labels: "${param.deployedLabels}"}
  - expect: {kind: ClusterRoleBinding, labels: "${param.deployedLabels}", as: binding}
  - expect: {kind: ClusterRole, name: "${binding.roleRef.name}"}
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
