# A target whose definition refuses every such spec leaves spoil-spec undefined.
apiVersion: sched.test/v1
kind: Scenario
id: operator-invalid-spec
title: A spec that cannot be carried out is shown in a condition, until it is mended
requires: [operator]
reference: docs/operator.md#rules-of-the-suite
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
  - do: spoil-spec
  - expect: {kind: "${param.resourceKind}", labels: {}, match: {status: {conditions: ["${param.invalidCondition}"]}}}
  - do: mend-spec
  - expect:
      kind: ${param.resourceKind}
      labels: {}
      match:
        status: {conditions: [{type: "${param.readyCondition}", status: "True"}]}
        $not: {status: {conditions: ["${param.invalidCondition}"]}}
