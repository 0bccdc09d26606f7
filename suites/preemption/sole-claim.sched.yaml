apiVersion: sched.test/v1
kind: Scenario
id: preemption-sole-claim
title: A pod preempts the one of lower priority that has its ReadWriteOncePod claim
requires: [preemption, volumes]
reference: https://kubernetes.io/docs/concepts/storage/persistent-volumes/
steps:
  - create: [{node: n1}, {file: ../../fixtures/manifests/sole-volume.yaml}]
  - create: {pod: victim, nodeName: n1, spec: &sole {volumes: [{name: v, persistentVolumeClaim: {claimName: sole}}]}}
  - create: {pod: p, priority: 1000, spec: *sole}
  - expect: [{pod: victim, is: gone}, {pod: p, boundTo: n1}]
