apiVersion: sched.test/v1
kind: Scenario
id: requeue-node-joins-unready
title: A pod that lacks room is bound to a node that joins closed and then opens
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/taint-and-toleration/
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  tainted: {spec: {taints: [{key: starting, effect: NoSchedule}]}}
  cordoned: {spec: {unschedulable: true}}
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: p, cpu: 2}
  - expect: {pod: p, is: unschedulable}
  - create: {node: n2, merge: {spec: "${spec}"}}
  - stays: {pod: p, is: unbound}
  - patch: {node: n2, merge: {spec: {taints: null, unschedulable: null}}}
  - expect: {pod: p, boundTo: n2}
