apiVersion: sched.test/v1
kind: Scenario
id: preemption-nomination-holds-room
title: The room that is being made for a nominated pod goes to no pod of lower priority
level: should
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/
cases:
  same-process: {then: []}
  after-restart: {then: [{restart: scheduler}]}
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: victim, cpu: 2, nodeName: n1, annotations: {sched.test/agent: "off"}}
  - create: {pod: big, cpu: 4, priority: 1000}
  - expect: [{pod: victim, is: terminating}, {pod: big, match: {status: {nominatedNodeName: n1}}}]
  - ${then}
  - create: {pod: small, cpu: 2}
  - expect: {pod: small, is: unschedulable}
  - delete: {pod: victim, grace: 0}
  - expect: [{pod: big, boundTo: n1}, {pod: small, is: unbound}]
