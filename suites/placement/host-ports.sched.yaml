apiVersion: sched.test/v1
kind: Scenario
id: placement-host-ports
title: Two pods share a node unless they have the same host port, protocol and address
reference: https://kubernetes.io/docs/concepts/configuration/overview/#services
cases:
  number:
    held: &any {containerPort: 80, hostPort: 8080}
    clashes: {containerPort: 81, hostPort: 8080}
    fits: {containerPort: 80, hostPort: 8081}
  protocol: {held: *any, clashes: *any, fits: {containerPort: 80, hostPort: 8080, protocol: UDP}}
  address:
    held: &first {containerPort: 80, hostPort: 8080, hostIP: 127.0.0.1}
    clashes: *first
    fits: &second {containerPort: 80, hostPort: 8080, hostIP: 127.0.0.2}
  wildcard-comes-second: {held: *first, clashes: {containerPort: 80, hostPort: 8080, hostIP: 0.0.0.0}, fits: *second}
  wildcard-comes-first: {held: *any, clashes: *first, fits: {containerPort: 8080}}
steps:
  - create: {node: n1}
  - create: {pod: holder, nodeName: n1, spec: {containers: [{}, {ports: ["${held}"]}]}}
  - create:
      - {pod: clashes, spec: {containers: [{ports: ["${clashes}"]}]}}
      - {pod: fits, spec: {containers: [{ports: ["${fits}"]}]}}
  - expect: [{pod: clashes, is: unschedulable}, {pod: fits, boundTo: n1}]
