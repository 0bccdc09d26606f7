apiVersion: sched.test/v1
kind: Scenario
id: eviction-least-disruptive-first
title: The pod whose loss hurts least goes first, whatever its priority
requires: [eviction]
reference: https://github.com/lentil1016/descheduler
# The reference names these kinds of pod, but gives them no order.
level: should
params: {evictionLimit: 1}
cases:
  misfit:
    rival: {pod: rival, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
    twin: {pod: twin, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
    chosen:
      pod: chosen
      cpu: 1
      priority: 100
      owner: solo
      nodeName: hot
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [cold]}]}]
  with-a-ready-replica:
    rival: {pod: rival, cpu: 1, owner: solo, nodeName: hot}
    twin: {pod: twin, cpu: 1, labels: {app: web}, owner: web, nodeName: cold}
    chosen: {pod: chosen, cpu: 1, priority: 100, labels: {app: web}, owner: web, nodeName: hot}
steps:
  - create: [{node: hot, cpu: 10}, {node: cold, cpu: 10}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: [{pod: ballast, cpu: 7, nodeName: hot}, "${rival}", "${twin}", "${chosen}"]
  - expect: {pod: twin, is: running}
  - do: relieve-busy-nodes-gently
  - expect: {pod: chosen, is: evicted}
