apiVersion: sched.test/v1
kind: Scenario
id: placement-anti-affinity-of-others
title: A pod with no rules stays out of the domain of a pod whose anti-affinity selects it
requires: [pod-affinity]
reference: https://github.com/kubernetes/design-proposals-archive/blob/main/scheduling/podaffinity.md#a-comment-on-symmetry
steps:
  - create: {node: "a${i}", count: 2, labels: {zone: a}}
  - create:
      pod: guard
      nodeName: a0
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: zone, labelSelector: {matchLabels: {app: a}}}
  - create: [{pod: shunned, labels: {app: a}}, {pod: welcome, labels: {app: b}}]
  - expect: [{pod: shunned, is: unschedulable}, {pod: welcome, is: bound}]
