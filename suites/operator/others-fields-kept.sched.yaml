apiVersion: sched.test/v1
kind: Scenario
id: operator-others-fields-kept
title: A label that someone else adds survives the operator's next write
level: should
requires: [operator]
reference: https://kubernetes.io/docs/reference/using-api/server-side-apply/
steps:
  - do: deploy-scheduler
  - expect: {kind: Deployment, labels: "${param.deployedLabels}"}
  - patch: {kind: Deployment, labels: "${param.deployedLabels}", merge: {metadata: {labels: {team: a}}}}
  - do: {set-image: {image: "sched.test/own:1"}}
  - expect:
      kind: Deployment
      labels: ${param.deployedLabels}
      match:
        metadata: {labels: {team: a}}
        spec: {template: {spec: {containers: [{image: "sched.test/own:1"}]}}}
  # A second write may follow the first.
  - stays: {kind: Deployment, labels: "${param.deployedLabels}", match: {metadata: {labels: {team: a}}}}
