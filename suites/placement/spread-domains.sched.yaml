apiVersion: sched.test/v1
kind: Scenario
id: placement-spread-domains
title: A constraint's policies and minDomains decide whether a closed domain holds the others back
requires: [topology-spread]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/
cases:
  taints-ignored:
    b: &tainted {spec: {taints: [{key: busy, effect: NoSchedule}]}}
    affinity: null
    taints: null
    domains: null
    room: 1
  taints-honoured: {b: *tainted, affinity: null, taints: Honor, domains: null, room: 2}
  selector-honoured:
    b: &unlabelled {metadata: {labels: {disk: null}}}
    affinity: null
    taints: null
    domains: null
    room: 2
  selector-ignored: {b: *unlabelled, affinity: Ignore, taints: null, domains: null, room: 1}
  too-few-domains: {b: *unlabelled, affinity: null, taints: null, domains: 2, room: 1}
steps:
  - create: [{node: a, labels: {zone: a, disk: ssd}}, {node: b, labels: {zone: b, disk: ssd}, merge: "${b}"}]
  - create:
      pod: p-${i}
      count: 2
      labels: {app: a}
      spec:
        nodeSelector: {disk: ssd}
        topologySpreadConstraints:
          - maxSkew: 1
            topologyKey: zone
            whenUnsatisfiable: DoNotSchedule
            labelSelector: {matchLabels: {app: a}}
            nodeAffinityPolicy: "${affinity}"
            nodeTaintsPolicy: "${taints}"
            minDomains: "${domains}"
  - expect: {pods: {}, boundTo: a, count: "${room}"}
