apiVersion: sched.test/v1
kind: Scenario
id: operator-image-precedence
title: The resource's image wins over the operator's, which comes back when it is cleared
requires: [operator]
reference: docs/operator.md#rules-of-the-suite
params: {relatedImage: "sched.test/related:1"}
steps:
  - do: deploy-scheduler
  - expect:
      kind: Deployment
      labels: ${param.deployedLabels}
      match: {spec: {template: {spec: {containers: [{image: "sched.test/related:1"}]}}}}
  - do: {set-image: {image: "sched.test/own:1"}}
  - expect:
      kind: Deployment
      labels: ${param.deployedLabels}
      match: {spec: {template: {spec: {containers: [{image: "sched.test/own:1"}]}}}}
  - do: {set-image: {image: null}}
  - expect:
      kind: Deployment
      labels: ${param.deployedLabels}
      match: {spec: {template: {spec: {containers: [{image: "sched.test/related:1"}]}}}}
