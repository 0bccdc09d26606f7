apiVersion: sched.test/v1
kind: Scenario
id: preemption-last-victim-vanishes
title: A preemptor is bound when its last victim is deleted by someone else in the middle of the preemption
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#preemption
steps:
  - create: {node: n1, cpu: 4}
  - create:
      pod: "v${i}"
      count: 2
      cpu: 2
      labels: {role: victim}
      nodeName: n1
      spec: {terminationGracePeriodSeconds: 0}
  # The first removal, a delete or an eviction, goes through and its reply is held. Any other waits.
  - fault: {request: &removal {verb: [delete, create], resource: pods}, do: hold-reply, times: 1}
  - fault: {request: *removal, do: hold, optional: true}
  - create: {pod: p, cpu: 4, priority: 1000}
  - expect: {pods: {role: victim}, is: gone, count: {min: 1}}
  - delete: {pods: {role: victim}, grace: 0}
  - stays: {pods: {role: victim}, count: 0}
  - release: all
  - expect: {pod: p, boundTo: n1}
