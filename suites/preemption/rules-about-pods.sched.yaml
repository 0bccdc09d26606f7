apiVersion: sched.test/v1
kind: Scenario
id: preemption-rules-about-pods
title: A pod preempts the one pod of lower priority that a rule about pods puts in its way
requires: [preemption, "${feature}"]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#preemption
  - https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#inter-pod-affinity-on-lower-priority-pods
cases:
  own-anti-affinity:
    feature: pod-affinity
    victim: {}
    own: &shun
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: a}}}]
  victims-anti-affinity: {feature: pod-affinity, victim: *shun, own: {}}
  spread:
    feature: topology-spread
    victim: {}
    own:
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: a}}}
steps:
  - create: [{node: n1, labels: {zone: a}}, {node: closed, labels: {zone: b}, taints: ["busy:NoSchedule"]}]
  - create: [{pod: victim, labels: {app: a}, nodeName: n1, spec: "${victim}"}, {pod: bystander, nodeName: n1}]
  - create: {pod: p, priority: 1000, labels: {app: a}, spec: "${own}"}
  - expect: [{pod: victim, is: gone}, {pod: p, boundTo: n1}, {pods: {}, is: removed, count: 1}]
