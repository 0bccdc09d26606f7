apiVersion: sched.test/v1
kind: Scenario
id: devices-restart
title: A restarted scheduler knows which devices are taken, even if its list of claims is slow
requires: [devices]
reference: https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
steps:
  - create: {node: n1, devices: 2}
  - create: {pod: user, claims: 1}
  - expect: {pod: user, boundTo: n1}
  - stop: scheduler
  - create: {pod: "p${i}", count: 2, claims: 1, labels: {app: new}}
  - fault: {request: {verb: list, resource: resourceclaims}, do: hold, as: slow}
  - start: scheduler
  - expect: {requests: {verb: list, resource: resourceclaims}}
  - stays: {pods: {app: new}, is: unbound}
  - release: slow
  - expect: {pods: {app: new}, is: bound, count: 1}
