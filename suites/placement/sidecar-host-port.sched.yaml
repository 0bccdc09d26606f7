apiVersion: sched.test/v1
kind: Scenario
id: placement-sidecar-host-port
title: A sidecar's host port is as much taken as any container's
reference:
  - https://kubernetes.io/docs/concepts/configuration/overview/#services
  - https://kubernetes.io/docs/concepts/workloads/pods/sidecar-containers/#sidecar-containers-and-pod-lifecycle
cases:
  both-sidecars:
    held: &sidecar {initContainers: [{restartPolicy: Always, ports: &ports [{containerPort: 80, hostPort: 8080}]}]}
    wanted: *sidecar
  held-by-sidecar: {held: *sidecar, wanted: &plain {containers: [{ports: *ports}]}}
  wanted-by-sidecar: {held: *plain, wanted: *sidecar}
steps:
  - create: {node: n1}
  - create: {pod: first, nodeName: n1, spec: "${held}"}
  - create: {pod: p, spec: "${wanted}"}
  - expect: {pod: p, is: unschedulable}
  - delete: {pod: first}
  - expect: {pod: p, boundTo: n1}
