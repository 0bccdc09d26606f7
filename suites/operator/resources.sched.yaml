apiVersion: sched.test/v1
kind: Scenario
id: operator-resources
title: The resource's requests and limits reach the container, and the defaults return without them
requires: [operator]
reference: docs/operator.md#rules-of-the-suite
steps:
  - do: deploy-scheduler
  - expect: {kind: Deployment, labels: "${param.deployedLabels}", as: deployment}
  - do: {set-resources: {resources: {requests: {cpu: 1500m}, limits: {cpu: 2, memory: 1024Mi}}}}
  - expect:
      kind: Deployment
      labels: ${param.deployedLabels}
      match:
        spec:
          template:
            spec:
              containers:
                - resources: {requests: {cpu: 1500m}, limits: {cpu: 2, memory: 1Gi}}
  - do: {set-resources: {resources: {}}}
  - expect:
      kind: Deployment
      labels: ${param.deployedLabels}
      match:
        spec:
          template:
            spec:
              containers:
                - resources: {$exact: "${deployment.spec.template.spec.containers.0.resources}"}
