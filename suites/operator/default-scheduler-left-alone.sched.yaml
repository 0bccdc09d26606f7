apiVersion: sched.test/v1
kind: Scenario
id: operator-default-scheduler-left-alone
title: The deployed scheduler takes neither the default scheduler's Lease nor its pods
requires: [operator, images]
reference:
  - docs/operator.md#rules-of-the-suite
  - https://kubernetes.io/docs/concepts/architecture/leases/#custom-workload
localOnly: elsewhere the default scheduler's Lease is a real one
controllers: [deployment, replicaset]
steps:
  - create: {node: n1}
  - create:
      apiVersion: coordination.k8s.io/v1
      kind: Lease
      metadata: {name: kube-scheduler, namespace: kube-system}
      spec: {holderIdentity: the-default-scheduler, leaseDurationSeconds: 3600}
  - create: {pod: theirs, spec: {schedulerName: default-scheduler}}
  - do: deploy-scheduler
  - create: {pod: p, spec: {schedulerName: "${param.deployedName}"}}
  - expect: {pod: p, is: bound, within: 30s}
  - patch: {kind: Lease, name: kube-scheduler, namespace: kube-system, merge: {spec: {holderIdentity: ""}}}
  - stays:
      - requests: {resource: leases, name: kube-scheduler, namespace: kube-system, by: deployed}
        count: 0
        mayNotExist: true
      - {requests: {verb: bind, by: deployed}, pod: theirs, count: 0}
