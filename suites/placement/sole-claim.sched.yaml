apiVersion: sched.test/v1
kind: Scenario
id: placement-sole-claim
title: Of two pods that arrive together for a ReadWriteOncePod claim, one is bound
requires: [volumes]
reference: https://kubernetes.io/docs/concepts/storage/persistent-volumes/#access-modes
steps:
  - create: {file: ../../fixtures/manifests/csi-nodes.yaml, count: 2}
  - create: [{node: "n${i}", count: 2}, {file: ../../fixtures/manifests/sole-volume.yaml}]
  # No bind lands until all the pods have been tried.
  - fault: {request: bind, do: hold, as: slow}
  - create: {pod: "p-${i}", count: 2, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: sole}}]}}
  - expect: {requests: bind}
  - stays: {pods: {}}
  - release: slow
  - expect: {pods: {}, is: bound, count: 1}
