apiVersion: sched.test/v1
kind: Scenario
id: requeue-taint-lifted
title: A pod is bound when the taint that it doesn't tolerate stops keeping it out
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/taint-and-toleration/
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  removed: {before: ["busy:NoSchedule"], after: null}
  no-execute-removed: {before: ["busy:NoExecute"], after: null}
  one-of-two-removed:
    before: ["team=ours:NoSchedule", "busy:NoSchedule"]
    after: [{key: team, value: ours, effect: NoSchedule}]
  value-changed: {before: ["team=theirs:NoSchedule"], after: [{key: team, value: ours, effect: NoSchedule}]}
  softened: {before: ["busy:NoSchedule"], after: [{key: busy, effect: PreferNoSchedule}]}
steps:
  - create: {node: n1, taints: "${before}"}
  - create: {pod: p, spec: {tolerations: [{key: team, value: ours, effect: NoSchedule}]}}
  - expect: {pod: p, is: unschedulable}
  - patch: {node: n1, merge: {spec: {taints: "${after}"}}}
  - expect: {pod: p, boundTo: n1}
