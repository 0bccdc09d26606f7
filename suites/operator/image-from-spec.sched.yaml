apiVersion: sched.test/v1
kind: Scenario
id: operator-image-from-spec
title: The resource's image reaches the Deployment unchanged
requires: [operator]
reference: docs/operator.md#rules-of-the-suite
cases:
  port: {image: "images.sched.test:5000/scheduler:v1.2-rc.3"}
  digest: {image: "sched.test/scheduler@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
steps:
  - do: deploy-scheduler
  - expect: {kind: Deployment, labels: "${param.deployedLabels}"}
  - do: {set-image: {image: "${image}"}}
  - expect:
      kind: Deployment
      labels: ${param.deployedLabels}
      match: {spec: {template: {spec: {containers: [{image: {$regex: "^${image}$"}}]}}}}
