apiVersion: sched.test/v1
kind: Scenario
id: preemption-nomination-yields
title: A pod of still higher priority takes the room that was being made, and the first preempts elsewhere
# The docs say only that the scheduler may give the node to the new pod.
level: should
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/
steps:
  - create: [{node: n1, cpu: 4, labels: {disk: ssd}}, {node: n2, cpu: 4, taints: ["closed:NoSchedule"]}]
  - create:
      - {pod: victim, cpu: 4, nodeName: n1, annotations: {sched.test/agent: "off"}}
      - {pod: second-victim, cpu: 4, nodeName: n2}
  - create: {pod: high, cpu: 4, priority: 1000}
  - expect: {pod: victim, is: terminating}
  - stays: {pod: high, is: unbound}
  - create: {pod: top, cpu: 4, priority: 10000, spec: {nodeSelector: {disk: ssd}}}
  - stays: {pod: top, is: unbound}
  - delete: {pod: victim, grace: 0}
  - expect: {pod: top, boundTo: n1}
  - patch: {node: n2, merge: {spec: {taints: null}}}
  - expect: {pod: high, boundTo: n2}
