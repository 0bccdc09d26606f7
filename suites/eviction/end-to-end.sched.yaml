apiVersion: sched.test/v1
kind: Scenario
id: eviction-end-to-end
title: Evicted pods are replaced on the spare node, and then the cluster is left alone
requires: [eviction, preferences]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#lownodeutilization
  - https://kubernetes.io/docs/concepts/workloads/controllers/replicaset/
controllers: [replicaset]
steps:
  - create: {node: hot, cpu: 10}
  - create:
      apiVersion: apps/v1
      kind: ReplicaSet
      metadata: {name: web}
      spec:
        replicas: 4
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            schedulerName: ${schedulerName}
            containers: [{name: main, image: registry.k8s.io/pause, resources: {requests: {cpu: 2}}}]
            # The replacement would fit on the node that it left, and nothing else obliges a scheduler to move it.
            affinity:
              nodeAffinity:
                preferredDuringSchedulingIgnoredDuringExecution:
                  - {weight: 100, preference: {matchExpressions: [{key: fresh, operator: Exists}]}}
  - expect: {pods: {app: web}, boundTo: hot, is: running, count: 4}
  - create: {node: cold, cpu: 10, labels: {fresh: "yes"}}
  - do: {relieve-busy-nodes-up-to: {limit: 1}}
  - expect:
      - {pods: {app: web}, is: evicted, count: 1}
      - {pods: {app: web}, boundTo: cold, is: running, count: 1}
  - do: relieve-busy-nodes
  - expect: [{requests: evict, count: 1}, {pods: {app: web}, boundTo: hot, count: 3}]
