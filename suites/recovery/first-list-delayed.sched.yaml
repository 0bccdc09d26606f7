apiVersion: sched.test/v1
kind: Scenario
id: recovery-first-list-delayed
title: A starting scheduler places nothing until it knows all that fills a node
reference:
  - https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
  - https://github.com/kubernetes/community/blob/main/contributors/devel/sig-api-machinery/controllers.md#guidelines
cases:
  pods: {resource: pods}
  nodes: {resource: nodes}
steps:
  - create: {node: n1, cpu: 60}
  - stop: scheduler
  # By name, the waiting pod comes first in a list.
  - create: [{pod: "filler-${i}", count: 60, cpu: 1, nodeName: n1}, {pod: a-waiting, cpu: 1}]
  - fault: {request: &list {verb: list, resource: "${resource}"}, do: hold, as: slow}
  - start: scheduler
  - expect: {requests: *list}
  - stays: {pod: a-waiting, is: unbound}
  - release: slow
  - stays: {pod: a-waiting, is: unbound}
  - delete: {pod: filler-0}
  - expect: {pod: a-waiting, boundTo: n1}
