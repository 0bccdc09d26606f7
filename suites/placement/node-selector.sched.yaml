apiVersion: sched.test/v1
kind: Scenario
id: placement-node-selector
title: A pod goes only to a node with every label of its node selector
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/
cases:
  other-value: {selector: {disk: ssd}, wrong: {disk: hdd}}
  one-of-two: {selector: {disk: ssd, zone: a}, wrong: {disk: ssd}}
  empty-value: {selector: {disk: ""}, wrong: {}}
steps:
  - create: {node: wrong, labels: "${wrong}"}
  - create: {pod: p, spec: {nodeSelector: "${selector}"}}
  - expect: {pod: p, is: unschedulable}
  - create: {node: right, labels: "${selector}"}
  - expect: {pod: p, boundTo: right}
