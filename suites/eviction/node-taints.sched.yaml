apiVersion: sched.test/v1
kind: Scenario
id: eviction-node-taints
title: Only the pod that does not tolerate a new taint leaves the node
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#removepodsviolatingnodetaints
steps:
  - create: [{node: n1}, {node: n2}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create:
      - {pod: misfit, labels: {app: web}, owner: web, nodeName: n1}
      - pod: tolerant
        labels: {app: web}
        owner: web
        nodeName: n1
        spec: {tolerations: [{key: dedicated, value: db, effect: NoSchedule}]}
  - patch: {node: n1, merge: {spec: {taints: [{key: dedicated, value: db, effect: NoSchedule}]}}}
  - do: enforce-node-taints
  - expect: [{pod: misfit, is: evicted}, {requests: evict, pod: tolerant, count: 0}]
