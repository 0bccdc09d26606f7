apiVersion: sched.test/v1
kind: Scenario
id: requeue-custom-resource-created
title: A pod that a plugin refused is bound when the custom resource that it waits for is created
requires: [custom-resources, proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#queueinghint
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
steps:
  - create: {node: n1}
  - do: {create-pod-awaiting-resource: {pod: p, resource: wanted}}
  - expect: {pod: p, is: unschedulable}
  - do: {create-awaited-resource: {resource: unrelated}}
  - stays: {pod: p, is: unbound}
  - do: {create-awaited-resource: {resource: wanted}}
  - expect: {pod: p, boundTo: n1}
