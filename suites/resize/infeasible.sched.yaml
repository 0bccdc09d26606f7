apiVersion: sched.test/v1
kind: Scenario
id: resize-infeasible
title: A pod whose resize is infeasible holds its old size, no more and no less
level: should
requires: [resize]
k8s: ">=1.33, <1.36"  # From 1.36, the API server itself refuses such a resize.
reference: https://github.com/kubernetes/enhancements/blob/master/keps/sig-node/1287-in-place-update-pod-resources/README.md
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: greedy, cpu: 2, nodeName: n1}
  - resize: {pod: greedy, cpu: 100}
  - expect: {pod: greedy, match: {status: {conditions: [{type: PodResizePending, reason: Infeasible}]}}}
  - create: {pod: too-big, cpu: 3}
  - expect: {pod: too-big, is: unschedulable}
  - create: {pod: fits, cpu: 2}
  - expect: {pod: fits, boundTo: n1}
