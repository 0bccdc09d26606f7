apiVersion: sched.test/v1
kind: Scenario
id: requeue-only-the-freed-pod
title: When a taint goes, the pod that it kept out is bound, and pods with other obstacles are not
requires: [volumes, proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/taint-and-toleration/
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
steps:
  - create: {node: n1, cpu: 2, taints: ["busy:NoSchedule"]}
  - create:
      - {pod: intolerant, cpu: 1}
      - {pod: too-big, cpu: 4}
      - pod: claimless
        spec:
          tolerations: [{key: busy, operator: Exists}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: missing}}]
  - expect: [{pod: intolerant, is: unschedulable}, {pod: too-big, is: unschedulable}]
  - patch: {node: n1, merge: {spec: {taints: null}}}
  - expect: [{pod: intolerant, boundTo: n1}, {pod: too-big, is: unbound}, {pod: claimless, is: unbound}]
