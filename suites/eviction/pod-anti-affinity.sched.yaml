apiVersion: sched.test/v1
kind: Scenario
id: eviction-pod-anti-affinity
title: Of two pods that repel each other on one node, one goes
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#removepodsviolatinginterpodantiaffinity
steps:
  - create: [{node: n1}, {node: n2}, {node: n3}, {node: n4}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create:
      pod: pair-${i}
      count: 2
      labels: {app: web, tier: front, pair: "yes"}
      owner: web
      nodeName: n1
      spec: &apart
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {tier: front}}}
  - create:
      - {pod: alone, labels: {app: web, tier: front}, owner: web, nodeName: n2, spec: *apart}
      - {pod: bystander, priority: -10, labels: {app: web}, owner: web, nodeName: n1}
  - do: enforce-pod-anti-affinity
  - expect: [{pods: {pair: "yes"}, is: evicted, count: 1}, {pods: {app: web}, is: removed, count: 1}]
