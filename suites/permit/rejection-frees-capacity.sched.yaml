apiVersion: sched.test/v1
kind: Scenario
id: permit-rejection-frees-capacity
title: A rival that was waiting for a held pod's room is bound when that pod is rejected
requires: [permit, proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#permit
  - https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#reserve
cases:
  cpu: {container: {resources: {requests: {cpu: 1}}}}
  host-port: {container: {ports: [{containerPort: 80, hostPort: 8080}]}}
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: p, hold: true, spec: {containers: ["${container}"]}}
  - expect: {pod: p, is: held}
  # From here on only the rival may use the node, so the rejected pod can't take it again.
  - patch: {node: n1, merge: {spec: {taints: [{key: rivals-only, effect: NoSchedule}]}}}
  - create: {pod: rival, spec: {containers: ["${container}"], tolerations: [{key: rivals-only, operator: Exists}]}}
  - expect: {pod: rival, is: unschedulable}
  - permit: {pod: p, do: reject}
  - expect: {pod: rival, boundTo: n1}
