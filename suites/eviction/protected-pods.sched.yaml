apiVersion: sched.test/v1
kind: Scenario
id: eviction-protected-pods
title: Of the pods on a busy node, only the ordinary one is evicted
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#pod-evictions
  - https://github.com/kubernetes-sigs/descheduler/issues/189
level: ${level}
cases:
  ownerless: {level: must, owner: null, priority: null, annotations: {}, volumes: []}
  daemon-set: {level: must, owner: DaemonSet/agent, priority: null, annotations: {}, volumes: []}
  mirror: {level: must, owner: Node/hot, priority: null, annotations: {kubernetes.io/config.mirror: x}, volumes: []}
  # A kubelet also marks such a pod as a mirror, so looking for that mark is enough.
  static:
    {level: should, owner: Node/hot, priority: null, annotations: {kubernetes.io/config.source: file}, volumes: []}
  critical: {level: must, owner: web, priority: 2000000000, annotations: {}, volumes: []}
  empty-dir: {level: must, owner: web, priority: null, annotations: {}, volumes: [{name: v, emptyDir: {}}]}
  host-path: {level: must, owner: web, priority: null, annotations: {}, volumes: [{name: v, hostPath: {path: /data}}]}
steps:
  - create: [{node: hot, cpu: 10}, {node: cold, cpu: 10}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create:
      pod: kept-${i}
      count: 9
      cpu: 1
      labels: {app: web, kept: "yes"}
      nodeName: hot
      owner: ${owner}
      priority: ${priority}
      annotations: ${annotations}
      spec: {volumes: "${volumes}"}
  - create: {pod: ordinary, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - do: relieve-busy-nodes
  - expect: [{requests: evict, pods: {kept: "yes"}, count: 0}, {pod: ordinary, is: evicted}]
