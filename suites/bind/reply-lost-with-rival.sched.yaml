apiVersion: sched.test/v1
kind: Scenario
id: bind-reply-lost-with-rival
title: A pod whose bind may have taken effect keeps its room until that is known
level: should
reference: https://kubernetes.io/docs/reference/using-api/api-concepts/
steps:
  - create: {node: n1, cpu: 1, taints: ["closed:NoSchedule"]}
  - create: {pod: "p-${i}", count: 2, cpu: 1}
  - expect: {pods: {}, is: unschedulable}
  - fault: {watch: pods, do: pause, optional: true, as: lag}
  - fault: {request: bind, do: lose-reply, times: 1}
  - patch: {node: n1, merge: {spec: {taints: null}}}
  - expect: {pods: {}, is: bound, count: 1, as: winner}
  - release: lag
  - delete: {pod: "${winner.metadata.name}"}
  - expect: {pods: {}, boundTo: n1}
