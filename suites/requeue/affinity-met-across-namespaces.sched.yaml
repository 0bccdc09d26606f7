apiVersion: sched.test/v1
kind: Scenario
id: requeue-affinity-met-across-namespaces
title: A pod is bound when its affinity comes to select a pod in another namespace
requires: [pod-affinity, proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#namespace-selector
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  peer-added-in-named:
    named: ["${namespaces.red}"]
    selector: null
    change: &add {create: {pod: peer, namespace: red, labels: {app: a}, nodeName: n1}}
  peer-added-in-selected: {named: null, selector: &red {matchLabels: {team: red}}, change: *add}
  peer-relabelled-in-selected:
    named: null
    selector: *red
    change: {patch: {pod: stranger, namespace: red, merge: {metadata: {labels: {app: a}}}}}
  namespace-labelled:
    named: null
    selector: *red
    change: {patch: {namespace: blue, merge: {metadata: {labels: {team: red}}}}}
steps:
  - create: [{node: n1}, {namespace: red, labels: {team: red}}, {namespace: blue}]
  - create:
      - {pod: stranger, namespace: red, nodeName: n1}
      - {pod: outsider, namespace: blue, labels: {app: a}, nodeName: n1}
  - create:
      pod: p
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: kubernetes.io/hostname
                labelSelector: {matchLabels: {app: a}}
                namespaces: "${named}"
                namespaceSelector: "${selector}"
  - expect: {pod: p, is: unschedulable}
  - ${change}
  - expect: {pod: p, boundTo: n1}
