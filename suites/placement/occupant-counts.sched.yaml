apiVersion: sched.test/v1
kind: Scenario
id: placement-occupant-counts
title: A pod on a node holds its share, whoever placed it and whatever it is doing
reference: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
cases:
  not-yet-started: {merge: {}, then: []}
  another-schedulers: {merge: {spec: {schedulerName: another}}, then: []}
  terminating: {merge: {}, then: [{delete: {pod: occupant, grace: 600}}]}
  state-unknown: {merge: {status: {phase: Unknown}}, then: []}
steps:
  - create: {node: n1, cpu: 3}
  - create: {pod: occupant, cpu: 2, nodeName: n1, annotations: {sched.test/agent: "off"}, merge: "${merge}"}
  - ${then}
  - create: {pod: over, cpu: 2}
  # A scheduler may wait for a terminating pod's room without writing PodScheduled=False.
  - stays: {pod: over, is: unbound}
  # A scheduler may keep the free room for the pod that has waited longer.
  - delete: {pod: over}
  - create: {pod: fits, cpu: 1}
  - expect: {pod: fits, boundTo: n1}
