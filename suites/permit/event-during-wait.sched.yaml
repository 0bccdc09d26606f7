apiVersion: sched.test/v1
kind: Scenario
id: permit-event-during-wait
title: A pod that is rejected comes back because of a change that came while it was held
requires: [permit, proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#permit
  - https://github.com/kubernetes/enhancements/blob/master/keps/sig-scheduling/4247-queueinghint/README.md#track-pods-being-processed-in-the-scheduling-queue
steps:
  - create: {node: n1}
  - create: [{pod: first, hold: true}, {pod: second, hold: true}]
  - expect: {pods: {}, is: held}
  - patch: {node: n1, merge: {metadata: {labels: {disk: ssd}}}}
  - stays: {pods: {}, is: held}
  - permit: {pod: first, do: reject}
  - expect: {pods: {}, is: held}
  - permit: [{pod: first, do: allow}, {pod: second, do: allow}]
  - expect: {pods: {}, boundTo: n1}
