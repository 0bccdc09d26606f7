apiVersion: sched.test/v1
kind: Scenario
id: eviction-topology-spread
title: Pods leave a zone that is beyond maxSkew, and no more than it takes
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#removepodsviolatingtopologyspreadconstraint
steps:
  - create: [{node: a1, labels: {zone: a}}, {node: a2, labels: {zone: a}}, {node: b1, labels: {zone: b}}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create:
      pod: a1-${i}
      count: 2
      labels: {app: web}
      owner: web
      nodeName: a1
      spec: &spread
        topologySpreadConstraints:
          - {maxSkew: 2, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
  - do: enforce-topology-spread
  - expect: {requests: evict, count: 0}
  # One move turns four and none into three and one.
  - create: {pod: "a2-${i}", count: 2, labels: {app: web}, owner: web, nodeName: a2, spec: *spread}
  - do: enforce-topology-spread
  - expect: {pods: {app: web}, is: evicted, count: 1}
