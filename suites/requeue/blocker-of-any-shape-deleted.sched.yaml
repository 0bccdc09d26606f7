apiVersion: sched.test/v1
kind: Scenario
id: requeue-blocker-of-any-shape-deleted
title: A pod is bound when its blocker goes, however that pod came by its share
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/workloads/pods/sidecar-containers/#resource-sharing-within-containers
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  init-container: {first: [], spec: {initContainers: [{resources: {requests: {cpu: 2}}}]}}
  sidecar: {first: [], spec: {initContainers: [{restartPolicy: Always, resources: {requests: {cpu: 2}}}]}}
  overhead:
    first:
      - create:
          apiVersion: node.k8s.io/v1
          kind: RuntimeClass
          metadata: {name: "${namespace}"}
          handler: heavy
          overhead: {podFixed: {cpu: 2}}
    spec: {runtimeClassName: "${namespace}"}
  other-scheduler: {first: [], spec: {schedulerName: another, containers: [{resources: {requests: {cpu: 2}}}]}}
steps:
  - ${first}
  - create: {node: n1, cpu: 2}
  - create: {pod: blocker, nodeName: n1, spec: "${spec}"}
  - create: {pod: p, cpu: 1}
  - expect: {pod: p, is: unschedulable}
  - delete: {pod: blocker}
  - expect: {pod: p, boundTo: n1}
