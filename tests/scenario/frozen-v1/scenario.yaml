# Every key of the first release. Never edit it: files that users saved then must load for ever.
apiVersion: sched.test/v1
kind: Scenario
id: every-key
title: Uses every key, with ${status} and a literal $${text}
level: should
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/
params: {plugins: {}, state: "${dir}/state"}
controllers: [garbagecollector]
k8s: ">=1.29, <2.0 || 1.28"
waive: {no-overfill: a reply is lost}
always: [{requests: evict, count: {max: 5}}]
cases:
  first: {status: 500, more: []}
  second: {status: 503, more: [{delete: {node: n1}}]}
steps:
  - create:
      - node: n1
        cpu: 2
        memory: 1Gi
        pods: 10
        resources: {example.com/gpu: 1}
        labels: &zone {zone: a}
        annotations: {note: "${namespace}"}
        taints: ["a=b:NoSchedule", {key: c, value: d, effect: NoExecute, timeAdded: "${now-4s}"}]
        unschedulable: true
        merge: {spec: {podCIDR: 10.0.0.0/24}}
      - {namespace: other, labels: *zone, annotations: {a: b}}
      - {file: objects.yaml, namespace: other}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {at: "${namespaces.other}"}}
  - create:
      pod: p${i}
      count: 2
      as: pair
      namespace: other
      cpu: 500m
      memory: 64Mi
      resources: {example.com/gpu: 1}
      labels: {app: web}
      annotations: {by: "${schedulerName}"}
      gates: [sched.test/a, {name: sched.test/b}]
      priority: 10
      owner: {kind: ReplicaSet, name: web, apiVersion: apps/v1, uid: "1234"}
      spec: {nodeSelector: *zone}
      merge: {metadata: {finalizers: [sched.test/keep]}}
  - create: [{pod: p, hold: true}, {pod: placed, nodeName: n1, owner: Job/batch}]
  - patch: {node: n1, merge: {spec: {taints: null}}, as: patched}
  - patch: {pod: p, subresource: status, json: [{op: copy, from: /a, path: /b}, {op: add, path: /c, value: 1}]}
  - fault: {request: bind, pod: p0, namespace: other, by: scheduler, do: fail, status: "${status}", times: 1}
  - fault: {request: {verb: [get, list], resource: nodes}, do: hold, optional: true, as: reads}
  - fault: [{request: bind, do: hold-reply}, {request: evict, do: lose-reply}]
  - fault: [{watch: pods, do: pause}, {watch: nodes, do: cut}, {watch: nodes, do: expire}]
  - release: {fault: reads, do: fail, status: 500}
  - release: all
  - permit: [{pod: p, do: reject}, {pod: p, namespace: "${namespace}", do: allow}]
  - expect:
      - {pod: p, boundTo: [n1, n2], as: winner}
      - {pods: {app: web}, namespace: other, is: unbound, count: {min: 1, max: 2}}
      - {kind: ConfigMap, apiVersion: v1, name: c, match: {data: {at: {$regex: other}, b: null}}}
      - {kind: Node, labels: *zone, match: {spec: {$not: {$exact: {}}}}}
      - requests: {verb: patch, resource: pods, subresource: status, name: p, namespace: other, by: scheduler, status: 200}
      - {attempts: {max: 3}}
    within: 1m30s
  - expect: [{pod: p, is: bound}, {pod: p, is: running}, {pod: p, is: unschedulable}, {pod: p, is: held}]
  - expect: [{pod: p, is: evicted}, {pod: p, is: terminating}, {pod: p, is: gone}, {pod: p, is: removed}]
  - stays: {pod: "${winner.metadata.name}", is: bound, for: 500ms}
  - delete: {pod: placed, grace: 30}
  - stop: scheduler
  - start: {component: scheduler, replica: standby}
  - restart: scheduler
  - run: descheduler
  - do: {submit: {name: "${param.plugins}"}}
  - ${more}
