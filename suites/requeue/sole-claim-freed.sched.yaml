apiVersion: sched.test/v1
kind: Scenario
id: requeue-sole-claim-freed
title: A pod is bound when the pod that had its ReadWriteOncePod claim is deleted or finishes
requires: [volumes, proxy]
reference:
  - https://kubernetes.io/docs/concepts/storage/persistent-volumes/#access-modes
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  deleted: {change: {delete: {pod: holder, grace: 0}}}
  finished: {change: {patch: {pod: holder, merge: {status: {phase: Succeeded}}}}}
steps:
  - create: {file: ../../fixtures/manifests/csi-nodes.yaml, count: 2}
  - create: [{node: n1}, {file: ../../fixtures/manifests/sole-volume.yaml}]
  - create: {pod: holder, nodeName: n1, spec: &sole {volumes: [{name: v, persistentVolumeClaim: {claimName: sole}}]}}
  - create: {pod: p, spec: *sole}
  - expect: {pod: p, is: unschedulable}
  - ${change}
  - expect: {pod: p, boundTo: n1}
