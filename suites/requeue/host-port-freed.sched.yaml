apiVersion: sched.test/v1
kind: Scenario
id: requeue-host-port-freed
title: A pod is bound when the pod that had its host port is deleted or finishes
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/configuration/overview/#services
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  deleted: {change: {delete: {pod: holder}}}
  finished: {change: {patch: {pod: holder, merge: {status: {phase: Succeeded}}}}}
steps:
  - create: {node: n1}
  - create: {pod: holder, nodeName: n1, spec: &port {containers: [{ports: [{containerPort: 80, hostPort: 8080}]}]}}
  - create: {pod: p, spec: *port}
  - expect: {pod: p, is: unschedulable}
  - ${change}
  - expect: {pod: p, boundTo: n1}
