apiVersion: sched.test/v1
kind: Scenario
id: operator-config-change-rolls-once
title: A change to the configuration rolls the Deployment, once
# An operator may restart its scheduler in another way. operator-change-reaches-scheduler checks the result.
level: should
requires: [operator]
reference: https://kubernetes.io/docs/concepts/configuration/configmap/
controllers: [deployment]
steps:
  - do: deploy-scheduler
  - expect: {kind: ReplicaSet, labels: {}}
  - stays: {kind: "${param.resourceKind}", labels: {}}
  # Only the current one comes back, so the count starts from one.
  - delete: {kind: ReplicaSet, labels: {}}
  - expect: {kind: ReplicaSet, labels: {}}
  - do: {set-scheduler-name: {name: renamed}}
  - expect:
      - {kind: ReplicaSet, labels: {}, count: {min: 2}}
      - kind: ConfigMap
        labels: ${param.deployedLabels}
        count: {min: 1}
        match:
          data:
            ${param.configKey}:
              $regex: '\bschedulerName"?:\s*["'']?renamed(["''\s,}]|$)'
  - patch: {kind: "${param.resourceKind}", labels: {}, merge: {metadata: {annotations: {poke: "1"}}}}
  - stays: {kind: ReplicaSet, labels: {}, count: 2}
