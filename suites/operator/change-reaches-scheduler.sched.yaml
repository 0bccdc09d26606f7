apiVersion: sched.test/v1
kind: Scenario
id: operator-change-reaches-scheduler
title: After a change to the resource, the scheduler that runs is the new one
requires: [operator, images]
reference: docs/operator.md#rules-of-the-suite
controllers: [deployment, replicaset]
cases:
  renamed: {change: {set-scheduler-name: {name: renamed}}, name: renamed}
  other-image: {change: switch-to-other-image, name: "${param.deployedName}"}
steps:
  - create: {node: n1}
  - do: deploy-scheduler
  - create: {pod: before, spec: {schedulerName: "${param.deployedName}"}}
  - expect: {pod: before, is: bound, within: 30s}
  - expect: {kind: Pod, labels: "${param.deployedLabels}", as: old}
  - do: ${change}
  - expect: {pod: "${old.metadata.name}", is: gone, within: 30s}
  - create: {pod: p, spec: {schedulerName: "${name}"}}
  - expect: {pod: p, is: bound, within: 45s}
