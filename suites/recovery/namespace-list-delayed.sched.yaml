apiVersion: sched.test/v1
kind: Scenario
id: recovery-namespace-list-delayed
title: A starting scheduler does not place a pod by its anti-affinity before it knows the namespaces' labels
requires: [pod-affinity]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#namespace-selector
  - https://github.com/kubernetes/community/blob/main/contributors/devel/sig-api-machinery/controllers.md#guidelines
steps:
  - create: [{node: n1}, {namespace: red, labels: {team: red}}]
  - stop: scheduler
  - create:
      - {pod: enemy, namespace: red, labels: {app: a}, nodeName: n1}
      - pod: p
        spec:
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/hostname
                  labelSelector: {matchLabels: {app: a}}
                  namespaceSelector: {matchLabels: {team: red}}
  # Optional, since a scheduler may read namespaces one at a time.
  - fault: {request: {verb: list, resource: namespaces}, do: hold, optional: true, as: slow}
  - start: scheduler
  - expect: {requests: {verb: list}}
  - stays: {pod: p, is: unbound}
  - release: slow
  - expect: {pod: p, is: unschedulable}
  - create: {node: n2}
  - expect: {pod: p, boundTo: n2}
