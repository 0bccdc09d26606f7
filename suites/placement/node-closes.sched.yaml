apiVersion: sched.test/v1
kind: Scenario
id: placement-node-closes
title: A node that has stopped suiting a pod is not given it
reference:
  - https://kubernetes.io/docs/concepts/architecture/nodes/#manual-node-administration
  - https://kubernetes.io/docs/concepts/scheduling-eviction/taint-and-toleration/
  - https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/
  - https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
cases:
  cordoned: {change: {patch: {node: n1, merge: {spec: {unschedulable: true}}}}}
  tainted: {change: {patch: {node: n1, merge: {spec: {taints: [{key: busy, effect: NoSchedule}]}}}}}
  unlabelled: {change: {patch: {node: n1, merge: {metadata: {labels: {disk: null}}}}}}
  shrunk: {change: {patch: {node: n1, merge: {status: {allocatable: {cpu: 1}}}}}}
  deleted: {change: {delete: {node: n1}}}
steps:
  - create: [{node: n1, labels: {disk: ssd}}, {node: other}]
  - create: {pod: first, cpu: 1, spec: &ssd {nodeSelector: {disk: ssd}}}
  - expect: {pod: first, boundTo: n1}
  - ${change}
  - create: {pod: second, cpu: 1, spec: *ssd}
  - expect: {pod: second, is: unschedulable}
