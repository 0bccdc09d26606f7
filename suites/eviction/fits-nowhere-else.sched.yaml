apiVersion: sched.test/v1
kind: Scenario
id: eviction-fits-nowhere-else
title: A pod stays on a busy node until it fits on another
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#node-fit-filtering
level: ${level}
cases:
  resources:
    level: must
    spec: {containers: [{resources: {limits: {sched.test/widget: 1}}}]}
    blocker: {containers: [{resources: {limits: {sched.test/widget: 1}}}]}
  node-selector: {level: must, spec: {nodeSelector: {disk: ssd}}, blocker: {}}
  # Few promise to look at other pods' ports and rules.
  host-port:
    level: should
    spec: {containers: [{ports: [{containerPort: 80, hostPort: 8080}]}]}
    blocker: {containers: [{ports: [{containerPort: 80, hostPort: 8080}]}]}
  anti-affinity:
    level: should
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: blocker}}}
    blocker: {}
steps:
  - create:
      - {node: hot, cpu: 10, resources: {sched.test/widget: 1}, labels: {disk: ssd}}
      - {node: cold, cpu: 10, resources: {sched.test/widget: 1}}
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create:
      - {pod: ballast, cpu: 8, nodeName: hot}
      - {pod: blocker, labels: {app: blocker}, nodeName: cold, spec: "${blocker}"}
      - {pod: p, cpu: 1, labels: {app: web}, owner: web, nodeName: hot, spec: "${spec}"}
  - do: relieve-busy-nodes
  - expect: {requests: evict, count: 0}
  - create: {node: fitting, cpu: 10, resources: {sched.test/widget: 1}, labels: {disk: ssd}}
  - do: relieve-busy-nodes
  - expect: {pod: p, is: evicted}
