apiVersion: sched.test/v1
kind: Scenario
id: bind-late-status-write
title: A bound pod is not marked unscheduled by a status write that was delayed
# A kubelet writes the condition again when it next reports the pod.
level: should
reference: https://github.com/kubernetes/kubernetes/pull/139602
steps:
  - create: {node: n1}
  # A 504, because a scheduler may repeat the request after a 500, and never put the pod back in its queue.
  - fault: {request: bind, pod: p, do: fail, status: 504, times: 1}
  # Optional, since a scheduler need not write a status after a failed bind.
  - fault: {request: {verb: [patch, update], subresource: status}, pod: p, do: hold, optional: true, as: late}
  - create: {pod: p}
  - expect: {requests: bind, pod: p}
  # A retry is given every chance to overtake the write.
  - stays: {pod: p}
  - create: {node: n2}
  - stays: {pod: p}
  - release: late
  - expect: {pod: p, is: bound}
  - stays: {pod: p, match: {status: {conditions: [{type: PodScheduled, status: "True"}]}}}
