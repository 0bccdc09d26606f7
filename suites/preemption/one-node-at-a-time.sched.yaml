apiVersion: sched.test/v1
kind: Scenario
id: preemption-one-node-at-a-time
title: A pod whose victim is still terminating preempts no second one, whatever wakes it
# Waiting for the first victim is kube-scheduler's way. The docs don't forbid making room elsewhere meanwhile.
level: should
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/
steps:
  - create: [{node: "n${i}", count: 2, cpu: 4}, {node: small, cpu: 1}]
  - create:
      - pod: "victim-${i}"
        count: 2
        cpu: 4
        labels: {role: victim}
        nodeName: "n${i}"
        annotations: {sched.test/agent: "off"}
      - {pod: "crumb-${i}", count: 2, priority: 10000, nodeName: "n${i}", labels: {role: crumb}}
  - create: {pod: p, cpu: 4, priority: 1000}
  - expect: {pods: {role: victim}, is: terminating, count: 1, as: victim}
  - delete: {pods: {role: crumb}, grace: 0}
  - stays: {pods: {role: victim}, is: terminating, count: 1}
  - delete: {pod: "${victim.metadata.name}", grace: 0}
  - expect: {pod: p, boundTo: "${victim.spec.nodeName}"}
