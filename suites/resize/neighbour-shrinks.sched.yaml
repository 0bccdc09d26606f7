apiVersion: sched.test/v1
kind: Scenario
id: resize-neighbour-shrinks
title: A waiting pod is bound when a neighbour has shrunk
requires: [resize, proxy]
k8s: ">=1.33"
reference: https://kubernetes.io/docs/tasks/configure-pod-container/resize-container-resources/
cases:
  cpu: {spec: {containers: [&big {name: big, resources: {requests: {cpu: 3, memory: 1Gi}}}]}, resize: &less {pod: neighbour, container: big, cpu: 1}}
  memory:
    spec: {containers: [{name: big, resources: {requests: {cpu: 1, memory: 3Gi}}}]}
    resize: {pod: neighbour, memory: 1Gi}
  second-container: {spec: {containers: [{name: small}, *big]}, resize: *less}
  sidecar:
    spec: {initContainers: [{name: big, restartPolicy: Always, resources: {requests: {cpu: 3}}}]}
    resize: *less
  guaranteed:
    spec: {containers: [{name: big, resources: {limits: {cpu: 3, memory: 1Gi}}}]}
    resize: *less
  of-another-scheduler: {spec: {schedulerName: another, containers: [*big]}, resize: *less}
steps:
  - create: {node: n1, cpu: 4, memory: 4Gi}
  - create: {pod: neighbour, nodeName: n1, spec: "${spec}"}
  - create: {pod: p, cpu: 2, memory: 2Gi}
  - expect: {pod: p, is: unschedulable}
  - resize: ${resize}
  - expect: {pod: p, boundTo: n1}
