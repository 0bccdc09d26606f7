apiVersion: sched.test/v1
kind: Scenario
id: recovery-finished-pods-do-not-count
title: A restarted scheduler does not count the finished pods that it finds
reference:
  - https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/#pod-phase
  - https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
steps:
  - create: {node: n1, cpu: 2}
  - create:
      - {pod: succeeded, cpu: 1, nodeName: n1, merge: {status: {phase: Succeeded}}}
      - {pod: failed, cpu: 1, nodeName: n1, merge: {status: {phase: Failed}}}
  - restart: scheduler
  - create: {pod: p, cpu: 2}
  - expect: {pod: p, boundTo: n1}
