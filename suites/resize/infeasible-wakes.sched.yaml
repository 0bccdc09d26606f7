apiVersion: sched.test/v1
kind: Scenario
id: resize-infeasible-wakes
title: A waiting pod is bound when the kubelet finds a neighbour's resize infeasible
level: should
requires: [resize, proxy]
k8s: ">=1.33, <1.36"  # From 1.36, the API server itself refuses such a resize.
reference: https://github.com/kubernetes/enhancements/blob/master/keps/sig-node/1287-in-place-update-pod-resources/README.md
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: greedy, cpu: 2, nodeName: n1}
  - resize: {pod: greedy, cpu: 100, until: requested}
  - create: {pod: p, cpu: 2}
  - expect: {pod: p, is: unschedulable}
  - resize: {pod: greedy}
  - expect: {pod: p, boundTo: n1}
