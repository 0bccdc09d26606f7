apiVersion: sched.test/v1
kind: Scenario
id: operator-least-privilege
title: The scheduler's roles have no wildcard, and no access to Secrets or to other roles
level: should
requires: [operator]
reference: https://kubernetes.io/docs/concepts/security/rbac-good-practices/
steps:
  - do: deploy-scheduler
  - expect: {kind: Deployment, labels: "${param.deployedLabels}"}
  - expect: {kind: ClusterRoleBinding, labels: "${param.deployedLabels}", as: binding}
  - expect:
      - kind: ClusterRole
        name: ${binding.roleRef.name}
        match: {$not: &verbs {rules: [{verbs: [{$regex: '^(\*|escalate|bind|impersonate)$'}]}]}}
      - kind: ClusterRole
        name: ${binding.roleRef.name}
        match: {$not: &resources {rules: [{resources: [{$regex: '^(\*|secrets|(cluster)?role(binding)?s)$'}]}]}}
  - stays:
      # The scheduler may have several bindings. Each of these built-in roles opens Secrets.
      - kind: ClusterRoleBinding
        labels: ${param.deployedLabels}
        match: {roleRef: {name: {$regex: '^(cluster-admin|admin|edit)$'}}}
        count: 0
        mayNotExist: true
      - {kind: ClusterRole, labels: "${param.deployedLabels}", match: *verbs, count: 0, mayNotExist: true}
      - {kind: ClusterRole, labels: "${param.deployedLabels}", match: *resources, count: 0, mayNotExist: true}
      - {kind: Role, labels: "${param.deployedLabels}", match: *verbs, count: 0, mayNotExist: true}
      - {kind: Role, labels: "${param.deployedLabels}", match: *resources, count: 0, mayNotExist: true}
