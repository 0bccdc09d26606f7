apiVersion: sched.test/v1
kind: Scenario
id: eviction-nominated-room
title: A pod stays while the only room elsewhere is held for a nominated pod
requires: [eviction]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#user-exposed-information
# Few promise to look at pending pods.
level: should
steps:
  - create: [{node: old, cpu: 10, taints: "retired:NoSchedule"}, {node: other, cpu: 10}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create:
      - {pod: p, cpu: 4, labels: {app: web}, owner: web, nodeName: old}
      # No scheduler has this name, so the pod stays pending and keeps its nomination.
      - {pod: nominee, cpu: 8, priority: 100, spec: {schedulerName: nobody}}
  - patch: {pod: nominee, merge: {status: {nominatedNodeName: other}}}
  - do: enforce-node-taints
  - expect: {requests: evict, count: 0}
  - delete: {pod: nominee, grace: 0}
  - do: enforce-node-taints
  - expect: {pod: p, is: evicted}
