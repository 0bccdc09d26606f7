apiVersion: sched.test/v1
kind: Scenario
id: operator-edited-object-restored
title: A field that someone edits is put right, unprompted
requires: [operator]
reference:
  - docs/operator.md#rules-of-the-suite
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  image:
    kind: Deployment
    edit: {op: replace, path: /spec/template/spec/containers/0/image, value: "sched.test/other:1"}
    restored: {spec: {template: {spec: {containers: {$exact: "${before.spec.template.spec.containers}"}}}}}
  subject:
    kind: ClusterRoleBinding
    edit: {op: replace, path: /subjects/0/name, value: nobody}
    restored: {subjects: {$exact: "${before.subjects}"}}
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
  - expect: {kind: "${kind}", labels: "${param.deployedLabels}", as: before}
  - patch: {kind: "${kind}", name: "${before.metadata.name}", json: "${edit}"}
  - expect: {kind: "${kind}", name: "${before.metadata.name}", match: "${restored}"}
