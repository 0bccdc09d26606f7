apiVersion: sched.test/v1
kind: Scenario
id: operator-ready-needs-a-replica
title: A resource is not ready until a replica is available
requires: [operator]
reference: docs/operator.md#rules-of-the-suite
steps:
  - do: deploy-scheduler
  - expect: {kind: Deployment, labels: "${param.deployedLabels}"}
  - stays:
      kind: ${param.resourceKind}
      labels: {}
      match: {$not: {status: {conditions: [{type: "${param.readyCondition}", status: "True"}]}}}
  - patch:
      kind: Deployment
      labels: ${param.deployedLabels}
      json:
        - {op: copy, from: /metadata/generation, path: /status/observedGeneration}
        - {op: copy, from: /spec/replicas, path: /status/replicas}
        - {op: copy, from: /spec/replicas, path: /status/updatedReplicas}
  - stays:
      kind: ${param.resourceKind}
      labels: {}
      match: {$not: {status: {conditions: [{type: "${param.readyCondition}", status: "True"}]}}}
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
