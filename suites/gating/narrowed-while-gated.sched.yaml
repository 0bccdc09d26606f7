apiVersion: sched.test/v1
kind: Scenario
id: gating-narrowed-while-gated
title: A rule added to a pod while it is gated decides where it goes
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-scheduling-readiness/
cases:
  node-selector: {rule: {nodeSelector: {disk: ssd}}}
  node-affinity:
    rule:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: In, values: [ssd]}]}]
steps:
  - create: {node: n1}
  - create: {pod: p, gates: [sched.test/a]}
  - stays: {pod: p, is: unbound}
  - patch: {pod: p, merge: {spec: "${rule}"}}
  - patch: {pod: p, merge: {spec: {schedulingGates: null}}}
  - expect: {pod: p, is: unschedulable}
  - create: {node: n2, labels: {disk: ssd}}
  - expect: {pod: p, boundTo: n2}
