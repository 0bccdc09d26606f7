apiVersion: sched.test/v1
kind: Scenario
id: placement-anti-affinity
title: A pod stays out of the domain of any pod that one of its anti-affinity terms selects
requires: [pod-affinity]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/
cases:
  own-namespace: {selector: null, named: null, enemy: null, decoy: red}
  named-namespace: {selector: null, named: ["${namespaces.red}"], enemy: red, decoy: null}
  selected-namespace: {selector: {matchLabels: {team: red}}, named: null, enemy: red, decoy: null}
steps:
  - create: {namespace: red, labels: {team: red}}
  - create: [{node: "a${i}", count: 2, labels: {zone: a}}, {node: b, cpu: 1, labels: {zone: b}}]
  - create:
      - {pod: enemy, namespace: "${enemy}", labels: {app: a}, nodeName: a0}
      - {pod: decoy, namespace: "${decoy}", labels: {app: a}, nodeName: b}
  - create:
      pod: p-${i}
      count: 2
      cpu: 1
      labels: {app: p}
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: zone, labelSelector: {matchLabels: {app: absent}}}
              - topologyKey: zone
                labelSelector: {matchLabels: {app: a}}
                namespaces: "${named}"
                namespaceSelector: "${selector}"
  - expect: [{pods: {app: p}, boundTo: b, count: {min: 1}}, {pods: {app: p}, is: unschedulable, count: {min: 1}}]
