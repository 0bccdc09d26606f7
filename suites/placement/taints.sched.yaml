apiVersion: sched.test/v1
kind: Scenario
id: placement-taints
title: A pod goes to a tainted node only if it tolerates each of its taints
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/taint-and-toleration/
cases:
  no-schedule: {taints: ["a=x:NoSchedule"], wrong: [], right: [{key: a, value: x, effect: NoSchedule}]}
  no-execute: {taints: ["a=x:NoExecute"], wrong: [], right: [{key: a, value: x, effect: NoExecute}]}
  other-value: {taints: ["a=x:NoSchedule"], wrong: [{key: a, value: y}], right: [{key: a, operator: Exists}]}
  other-key: {taints: ["a=x:NoSchedule"], wrong: [{key: b, operator: Exists}], right: [{operator: Exists}]}
  other-effect:
    taints: ["a=x:NoSchedule"]
    wrong: [{key: a, value: x, effect: NoExecute}]
    right: [{key: a, value: x}]
  one-of-two:
    taints: ["a:NoSchedule", "b:NoSchedule"]
    wrong: [{key: a, operator: Exists}]
    right: [{key: b, operator: Exists}, {key: a, operator: Exists}]
steps:
  - create: {node: n1, taints: "${taints}"}
  - create: [{pod: wrong, spec: {tolerations: "${wrong}"}}, {pod: right, spec: {tolerations: "${right}"}}]
  - expect: [{pod: wrong, is: unschedulable}, {pod: right, boundTo: n1}]
