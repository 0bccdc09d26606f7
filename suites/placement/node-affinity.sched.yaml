apiVersion: sched.test/v1
kind: Scenario
id: placement-node-affinity
title: A pod goes only to a node that meets all of one of its node affinity terms
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/
  - https://pkg.go.dev/k8s.io/api/core/v1#NodeSelectorTerm
cases:
  in: {terms: [{matchExpressions: [{key: a, operator: In, values: [x, y]}]}], wrong: {a: z}, right: {a: y}}
  not-in: {terms: [{matchExpressions: [{key: a, operator: NotIn, values: [x, y]}]}], wrong: {a: y}, right: {}}
  exists: {terms: [{matchExpressions: [&a {key: a, operator: Exists}]}], wrong: {b: x}, right: {a: ""}}
  does-not-exist: {terms: [{matchExpressions: [{key: a, operator: DoesNotExist}]}], wrong: {a: ""}, right: {}}
  greater-than:
    terms: [{matchExpressions: [{key: a, operator: Gt, values: ["9"]}]}]
    wrong: {a: "9"}
    right: {a: "10"}
  less-than: {terms: [{matchExpressions: [{key: a, operator: Lt, values: ["10"]}]}], wrong: {a: "10"}, right: {a: "9"}}
  all-expressions:
    terms: [{matchExpressions: [*a, &b {key: b, operator: Exists}]}]
    wrong: {a: x}
    right: {a: x, b: x}
  any-term: {terms: [{matchExpressions: [*a]}, {matchExpressions: [*b]}], wrong: {}, right: {b: x}}
  empty-term: {terms: [{}, {matchExpressions: [*b]}], wrong: {}, right: {b: x}}
  field: {terms: [{matchFields: [{key: metadata.name, operator: NotIn, values: [wrong]}]}], wrong: {}, right: {}}
steps:
  - create: {node: wrong, labels: "${wrong}"}
  - create:
      pod: p
      spec:
        affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "${terms}"}}}
  - expect: {pod: p, is: unschedulable}
  - create: {node: right, labels: "${right}"}
  - expect: {pod: p, boundTo: right}
