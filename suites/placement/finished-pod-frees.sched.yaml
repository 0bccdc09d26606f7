apiVersion: sched.test/v1
kind: Scenario
id: placement-finished-pod-frees
title: A pod that has finished holds no resources, pod slot or host port
reference:
  - https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/#pod-phase
  - https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
cases:
  succeeded: {phase: Succeeded}
  failed: {phase: Failed}
steps:
  - create: {node: n1, cpu: 1, pods: 1}
  - create:
      pod: done
      cpu: 1
      nodeName: n1
      spec: &port {containers: [{ports: [{containerPort: 80, hostPort: 8080}]}]}
      merge: {status: {phase: "${phase}"}}
  - create: {pod: p, cpu: 1, spec: *port}
  - expect: {pod: p, boundTo: n1}
