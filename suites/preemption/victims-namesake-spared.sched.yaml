apiVersion: sched.test/v1
kind: Scenario
id: preemption-victims-namesake-spared
title: A removal meant for a victim that has gone spares the pod that took its name
level: should
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/
steps:
  - create: [{node: n1, cpu: 4}, {node: n2, taints: ["busy:NoSchedule"]}]
  - create: {pod: victim, cpu: 4, nodeName: n1}
  - fault: {request: &removal {verb: [delete, create]}, pod: victim, do: hold, as: slow}
  - create: {pod: p, cpu: 4, priority: 1000}
  - expect: {requests: *removal, pod: victim}
  - delete: {pod: victim, grace: 0}
  - create: {pod: victim, cpu: 4, nodeName: n2}
  - release: slow
  - stays: {pod: victim, match: {metadata: {deletionTimestamp: null}}}
  - expect: {pod: p, boundTo: n1}
