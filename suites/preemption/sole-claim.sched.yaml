apiVersion: sched.test/v1
kind: Scenario
id: preemption-sole-claim
title: A pod preempts the one of lower priority that has its ReadWriteOncePod claim
requires: [preemption, volumes]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#preemption
  - https://github.com/kubernetes/enhancements/blob/master/keps/sig-storage/2485-read-write-once-pod-pv-access-mode/README.md#scheduler-enforcement
steps:
  - create: {file: ../../fixtures/manifests/csi-nodes.yaml, count: 2}
  - create: [{node: n1}, {file: ../../fixtures/manifests/sole-volume.yaml}]
  - create: {pod: victim, nodeName: n1, spec: &sole {volumes: [{name: v, persistentVolumeClaim: {claimName: sole}}]}}
  - create: {pod: p, priority: 1000, spec: *sole}
  - expect: [{pod: victim, is: gone}, {pod: p, boundTo: n1}]
