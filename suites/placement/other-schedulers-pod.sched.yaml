apiVersion: sched.test/v1
kind: Scenario
id: placement-other-schedulers-pod
title: Another scheduler's waiting pod is not bound, not reported on, and takes no room
reference: https://kubernetes.io/docs/tasks/extend-kubernetes/configure-multiple-schedulers/
cases:
  other-name: {name: another}
  similar-name: {name: "${schedulerName}-2"}
steps:
  - create: {node: n1, cpu: 1}
  - create:
      - {pod: theirs, cpu: 1, spec: {schedulerName: "${name}"}}
      - {pod: theirs-too-big, cpu: 2, spec: {schedulerName: "${name}"}}
      - {pod: ours, cpu: 1}
  - expect: {pod: ours, boundTo: n1}
  - stays: {pods: {}, match: {status: {conditions: [{type: PodScheduled}]}}, count: 1}
