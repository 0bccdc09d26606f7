apiVersion: sched.test/v1
kind: Scenario
id: approval-timed-out
title: A pod that gets no answer in time is refused, and is never bound
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#permit
always: {requests: bind, pod: impatient, count: 0}
steps:
  - create: {node: n1}
  - create: {pod: patient, hold: true}
  - expect: {pod: patient, is: held}
  - create: {pod: impatient, hold: true, annotations: {example.com/approval-timeout: 1s}}
  - expect:
      pod: impatient
      match: {status: {conditions: [{type: PodScheduled, status: "False", message: {$regex: timeout after waiting 1s}}]}}
  # The time-out was that pod's own, so the other is still waiting.
  - permit: {pod: patient, do: allow}
  - expect: {pod: patient, boundTo: n1}
