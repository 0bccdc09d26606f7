apiVersion: sched.test/v1
kind: Scenario
id: placement-burst
title: Of many pods that arrive together, exactly as many are bound as there is room for
reference:
  - https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
  - https://kubernetes.io/docs/concepts/configuration/overview/#services
cases:
  cpu: {node: {cpu: 4}, spec: {containers: [{resources: {requests: {cpu: 1}}}]}, room: 12}
  pod-count: {node: {pods: 4}, spec: {}, room: 12}
  host-port: {node: {}, spec: {containers: [{ports: [{containerPort: 80, hostPort: 8080}]}]}, room: 3}
steps:
  - create: {node: "n${i}", count: 3, resources: "${node}"}
  # No bind lands until all the pods have been tried.
  - fault: {request: bind, do: hold, as: slow}
  - create: {pod: "p-${i}", count: 20, spec: "${spec}"}
  - expect: {requests: bind}
  - stays: {pods: {}}
  - release: slow
  - expect: {pods: {}, is: bound, count: "${room}"}
