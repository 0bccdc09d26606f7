apiVersion: sched.test/v1
kind: Scenario
id: quota-pod-arithmetic
title: A queue is charged what a node is charged for the pod
requires: [quota]
reference: docs/batch.md#the-rules-for-queues
cases:
  two-containers:
    spec: {containers: [resources: {requests: {cpu: 1}}, resources: {requests: {cpu: 1}}]}
  sidecar:
    spec:
      containers: [resources: {requests: {cpu: 1}}]
      initContainers: [{restartPolicy: Always, resources: {requests: {cpu: 1}}}]
  init-container:
    spec: {containers: [resources: {requests: {cpu: 1}}], initContainers: [resources: {requests: {cpu: 2}}]}
  overhead:
    spec: {containers: [resources: {requests: {cpu: 1}}], runtimeClassName: "${namespace}"}
steps:
  - create: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: "${namespace}"}, handler: heavy, overhead: {podFixed: {cpu: 1}}}
  - create: {node: n1}
  - do: {create-queue: {queue: "${namespace}", cpu: 2500}}
  # Each of these pods comes to 2 CPUs.
  - create: {pod: first, spec: "${spec}"}
  - expect: {pod: first, is: bound}
  - create: {pod: small, cpu: 1}
  - stays: {pod: small, is: unbound}
  - delete: {pod: first}
  - expect: {pod: small, is: bound}
  - create: {pod: second, spec: "${spec}"}
  - stays: {pod: second, is: unbound}
