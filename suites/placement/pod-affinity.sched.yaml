apiVersion: sched.test/v1
kind: Scenario
id: placement-pod-affinity
title: A pod goes only to the domain of a pod that its affinity term selects
requires: [pod-affinity]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/
cases:
  own-namespace: {selector: null, named: null, peer: null, decoy: red}
  named-namespace: {selector: null, named: ["${namespaces.red}"], peer: red, decoy: null}
  selected-namespace: {selector: {matchLabels: {team: red}}, named: null, peer: red, decoy: null}
steps:
  - create: {namespace: red, labels: {team: red}}
  - create:
      - {node: a-full, pods: 1, labels: {zone: a}}
      - {node: a-free, cpu: 2, labels: {zone: a}}
      - {node: b, labels: {zone: b}}
      - {node: no-zone}
  - create:
      - {pod: peer, namespace: "${peer}", labels: {app: a}, nodeName: a-full}
      - {pod: decoy, namespace: "${decoy}", labels: {app: a}, nodeName: b}
      - {pod: stranger, labels: {app: b}, nodeName: b}
  - create:
      pod: p-${i}
      count: 3
      cpu: 1
      labels: {app: p}
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: zone
                labelSelector: {matchLabels: {app: a}}
                namespaces: "${named}"
                namespaceSelector: "${selector}"
  - expect: [{pods: {app: p}, boundTo: a-free, count: {min: 2}}, {pods: {app: p}, is: unschedulable, count: {min: 1}}]
