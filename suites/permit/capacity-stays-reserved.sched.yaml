apiVersion: sched.test/v1
kind: Scenario
id: permit-capacity-stays-reserved
title: What a held pod has reserved goes to no rival
requires: [permit]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#permit
  - https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#reserve
cases:
  cpu: {node: {cpu: 1}, spec: {containers: [{resources: {requests: {cpu: 1}}}]}}
  pod-count: {node: {pods: 1}, spec: {}}
  host-port: {node: {}, spec: {containers: [{ports: [{containerPort: 80, hostPort: 8080}]}]}}
steps:
  - create: {node: n1, resources: "${node}"}
  - create: {pod: p, hold: true, spec: "${spec}"}
  - expect: {pod: p, is: held}
  - create: {pod: rival, spec: "${spec}"}
  - expect: {pod: rival, is: unschedulable}
  - permit: {pod: p, do: allow}
  - expect: [{pod: p, boundTo: n1}, {pod: rival, is: unbound}]
  - delete: {pod: p}
  - expect: {pod: rival, boundTo: n1}
