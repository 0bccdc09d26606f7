apiVersion: sched.test/v1
kind: Scenario
id: operator-two-namespaces
title: Resources in two namespaces each get a scheduler, and one outlives the other
requires: [operator]
reference: docs/operator.md#rules-of-the-suite
controllers: [garbagecollector]
steps:
  - create: {namespace: other}
  - do: deploy-scheduler
  - do: {deploy-another-scheduler: {in: other}}
  - expect:
      - {kind: Deployment, labels: "${param.deployedLabels}"}
      - {kind: Deployment, labels: "${param.deployedLabels}", namespace: other, as: deployment}
      - kind: ClusterRoleBinding
        labels: ${param.deployedLabels}
        match: {subjects: [{namespace: "${namespace}"}]}
        count: {min: 1}
      - kind: ClusterRoleBinding
        labels: ${param.deployedLabels}
        match: {subjects: [{namespace: "${namespaces.other}"}]}
        count: {min: 1}
        as: binding
  - expect: {kind: ClusterRole, name: "${binding.roleRef.name}", as: role}
  - delete: {kind: "${param.resourceKind}", labels: {}}
  - expect: {kind: "${param.resourceKind}", labels: {}, is: gone}
  # By UID, since what was removed by mistake may be back already.
  - stays:
      - kind: ClusterRole
        name: ${role.metadata.name}
        match: {metadata: {uid: "${role.metadata.uid}", deletionTimestamp: null}}
      - kind: ClusterRoleBinding
        name: ${binding.metadata.name}
        match:
          metadata: {uid: "${binding.metadata.uid}", deletionTimestamp: null}
          subjects: [{namespace: "${namespaces.other}"}]
      - kind: Deployment
        name: ${deployment.metadata.name}
        namespace: other
        match: {metadata: {uid: "${deployment.metadata.uid}", deletionTimestamp: null}}
