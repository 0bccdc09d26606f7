apiVersion: sched.test/v1
kind: Scenario
id: placement-resource-fit
title: A pod that asks for more than a node offers is refused, and one that asks for exactly that is bound
reference: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
cases:
  cpu: {node: {cpu: 2}, over: {cpu: 2001m}, exact: {cpu: 2000m}}
  memory: {node: {memory: 1Gi}, over: {memory: 1073741825}, exact: {memory: 1024Mi}}
  memory-in-decimal: {node: {memory: 1G}, over: {memory: 1Gi}, exact: {memory: 1000M}}
  ephemeral-storage: {node: {ephemeral-storage: 1Gi}, over: {ephemeral-storage: 2Gi}, exact: {ephemeral-storage: 1Gi}}
  extended: {node: {sched.test/gpu: 2}, over: {sched.test/gpu: 3}, exact: {sched.test/gpu: 2}}
  extended-absent: {node: {sched.test/gpu: 2}, over: {sched.test/fpga: 1}, exact: {sched.test/gpu: 2}}
  huge-pages: {node: {hugepages-2Mi: 4Mi}, over: {cpu: 1, hugepages-2Mi: 6Mi}, exact: {cpu: 1, hugepages-2Mi: 4Mi}}
steps:
  - create: {node: n1, merge: {status: {allocatable: "${node}"}}}
  - create: {pod: over, resources: "${over}"}
  - expect: {pod: over, is: unschedulable}
  - create: {pod: exact, resources: "${exact}"}
  - expect: {pod: exact, boundTo: n1}
