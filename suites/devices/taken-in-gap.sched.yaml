apiVersion: sched.test/v1
kind: Scenario
id: devices-taken-in-gap
title: A device that was withdrawn or taken while a watch was lost is not allocated after the new list
requires: [devices]
reference: https://kubernetes.io/docs/reference/using-api/api-concepts/#efficient-detection-of-changes
cases:
  slice-deleted:
    watch: resourceslices
    before: [{deviceClass: probe, driver: nic.sched.test}, {claim: probe, requests: {class: probe}}]
    change: [delete: {kind: ResourceSlice, name: n1}, create: &slice {slice: probe, nodeName: n1, driver: nic.sched.test, devices: 1}]
  class-deleted:
    watch: deviceclasses
    before: [*slice, {claim: probe, requests: {class: probe}}]
    change: [delete: {kind: DeviceClass, name: gpu.sched.test}, create: {deviceClass: probe, driver: nic.sched.test}]
  # The claim that is replaced held another device, so a scheduler that only compares names misses this.
  claim-replaced:
    watch: resourceclaims
    before:
      - *slice
      - {deviceClass: probe, driver: nic.sched.test}
      - claim: other
        merge: {status: {allocation: {devices: {results: [{request: r0, driver: gpu.sched.test, pool: far, device: d0}]}}}}
    change:
      - delete: {kind: ResourceClaim, name: other}
      - create:
          claim: other
          merge: {status: {allocation: {devices: {results: [{request: r0, driver: gpu.sched.test, pool: n1, device: d0}]}}}}
      - create: {claim: probe, requests: {class: probe}}
steps:
  - create: [{node: n1, devices: 1}, {claim: wanted}]
  - create: ${before}
  - create: {pod: probe, claims: probe}
  - stays: {pod: probe, is: unbound}
  - fault: {watch: "${watch}", do: pause, as: gap}
  - ${change}
  - fault: {watch: "${watch}", do: expire}
  - release: gap
  # The probe's bind shows that the new list has been applied.
  - expect: {pod: probe, boundTo: n1}
  - create: {pod: p, claims: wanted}
  - expect: {pod: p, is: unschedulable}
