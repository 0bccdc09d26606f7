apiVersion: sched.test/v1
kind: Scenario
id: devices-killed-mid-allocation
title: A scheduler killed while it writes an allocation finishes the job, with one device
requires: [devices]
reference: https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  write-never-landed: {hold: hold}
  write-landed: {hold: hold-reply}
steps:
  - create: {node: n1, devices: 2}
  - fault: {request: {verb: [update, patch], resource: resourceclaims/status}, do: "${hold}", as: slow}
  - create: {pod: p, claims: 1}
  - expect: {requests: {verb: [update, patch], resource: resourceclaims/status}}
  - stop: scheduler
  - release: {fault: slow, do: fail}
  - start: scheduler
  - expect: {pod: p, boundTo: n1}
  - create: {pod: "next-${i}", count: 2, claims: 1}
  - expect: {pods: {}, is: bound, count: 2}
