apiVersion: sched.test/v1
kind: Scenario
id: requeue-only-the-freed-pod-tried
title: When a taint goes, the pod that it kept out is tried once more, and no other is
level: should
requires: [metrics, volumes, proxy]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/
cases:
  alone: {others: []}
  beside-a-large-pod: {others: [{create: {pod: too-big, cpu: 4}}]}
  beside-a-missing-claim:
    others:
      - create:
          pod: claimless
          spec:
            tolerations: [{key: busy, operator: Exists}]
            volumes: [{name: data, persistentVolumeClaim: {claimName: missing}}]
steps:
  - create: {node: n1, cpu: 2, taints: ["busy:NoSchedule"]}
  - create: {pod: intolerant, cpu: 1}
  - ${others}
  - expect: {pod: intolerant, is: unschedulable}
  - patch: {node: n1, merge: {spec: {taints: null}}}
  - expect: [{pod: intolerant, boundTo: n1}, {attempts: 1}]
