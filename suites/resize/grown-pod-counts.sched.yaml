apiVersion: sched.test/v1
kind: Scenario
id: resize-grown-pod-counts
title: A pod that grows holds its new size from the moment that it asks for it
requires: [resize]
k8s: ">=1.33"
reference: https://kubernetes.io/docs/tasks/configure-pod-container/resize-container-resources/
cases:
  requested: {until: requested}
  allocated: {until: allocated}
  done: {until: done}
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: growing, cpu: 1, nodeName: n1}
  - resize: {pod: growing, cpu: 3, until: "${until}"}
  - create: {pod: too-big, cpu: 2}
  - expect: {pod: too-big, is: unschedulable}
  - create: {pod: fits, cpu: 1}
  - expect: {pod: fits, boundTo: n1}
