apiVersion: sched.test/v1
kind: Scenario
id: placement-overhead
title: A runtime class's overhead is added to a pod's request
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-overhead/
steps:
  - create:
      apiVersion: node.k8s.io/v1
      kind: RuntimeClass
      metadata: {name: "${namespace}"}
      handler: heavy
      overhead: {podFixed: {cpu: 1}}
  - create: {node: n1, cpu: 4}
  - create: {pod: over, cpu: 4, spec: {runtimeClassName: "${namespace}"}}
  - expect: {pod: over, is: unschedulable}
  - create: {pod: fits, cpu: 3, spec: {runtimeClassName: "${namespace}"}}
  - expect: {pod: fits, boundTo: n1}
