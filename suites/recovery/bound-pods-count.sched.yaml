apiVersion: sched.test/v1
kind: Scenario
id: recovery-bound-pods-count
title: A restarted scheduler counts the pods that it bound before, and wakes a pod when they go
reference:
  - https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
  - https://kubernetes.io/docs/concepts/configuration/overview/#services
cases:
  cpu: {spec: {containers: [{resources: {requests: {cpu: 1}}}]}}
  host-port: {spec: {containers: [{ports: [{containerPort: 80, hostPort: 8080}]}]}}
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: earlier, spec: "${spec}"}
  - expect: {pod: earlier, boundTo: n1}
  - restart: scheduler
  - create: {pod: p, spec: "${spec}"}
  - expect: {pod: p, is: unschedulable}
  - delete: {pod: earlier}
  - expect: {pod: p, boundTo: n1}
