apiVersion: sched.test/v1
kind: Scenario
id: operator-objects-belong-together
title: A resource gets a Deployment, with the account, configuration and role that it refers to
requires: [operator]
reference:
  - docs/operator.md#rules-of-the-suite
  - https://kubernetes.io/docs/tasks/extend-kubernetes/configure-multiple-schedulers/
steps:
  - do: deploy-scheduler
  - expect: {kind: ServiceAccount, labels: "${param.deployedLabels}", as: account}
  - expect:
      kind: ConfigMap
      labels: ${param.deployedLabels}
      count: {min: 1}
      as: config
      match:
        data:
          ${param.configKey}:
            $regex: '\bschedulerName"?:\s*["'']?${param.deployedName}(["''\s,}]|$)'
  - expect:
      kind: Deployment
      labels: ${param.deployedLabels}
      match:
        spec:
          template:
            spec:
              serviceAccountName: ${account.metadata.name}
              volumes: [{configMap: {name: "${config.metadata.name}"}}]
  - expect:
      kind: ClusterRoleBinding
      labels: ${param.deployedLabels}
      as: binding
      match: {subjects: [{kind: ServiceAccount, name: "${account.metadata.name}", namespace: "${namespace}"}]}
  - expect: {kind: ClusterRole, name: "${binding.roleRef.name}"}
