apiVersion: sched.test/v1
kind: Scenario
id: placement-pod-level-requests
title: A request made for the whole pod takes the place of its containers'
level: should
k8s: ">=1.34"
reference: https://kubernetes.io/docs/tasks/configure-pod-container/assign-pod-level-resources/
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: over, cpu: 1, spec: {resources: {requests: {cpu: 5}}}}
  - expect: {pod: over, is: unschedulable}
  - create: {pod: fits, cpu: 1, spec: {resources: {requests: {cpu: 4}}}}
  - expect: {pod: fits, boundTo: n1}
