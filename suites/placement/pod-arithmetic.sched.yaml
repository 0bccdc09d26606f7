apiVersion: sched.test/v1
kind: Scenario
id: placement-pod-arithmetic
title: A pod's request is the most that its containers ask for at any one time
reference:
  - https://kubernetes.io/docs/concepts/workloads/pods/sidecar-containers/#resource-sharing-within-containers
  - https://github.com/kubernetes/enhancements/blob/master/keps/sig-node/753-sidecar-containers/README.md#resources-calculation-for-scheduling-and-pod-admission
cases:
  containers-add-up:
    over: {containers: [&two {resources: {requests: {cpu: 2}}}, &three {resources: {requests: {cpu: 3}}}]}
    fits: {containers: [*two, *two]}
  init-containers-run-alone:
    over: {initContainers: [{resources: {requests: {cpu: 5}}}], containers: [&one {resources: {requests: {cpu: 1}}}]}
    fits: {initContainers: [*three, *three], containers: [*three]}
  sidecars-run-throughout:
    over: {initContainers: [&sidecar {restartPolicy: Always, resources: {requests: {cpu: 2}}}], containers: [*three]}
    fits: {initContainers: [*sidecar], containers: [*two]}
  sidecars-run-beside-later-init-containers:
    over: {initContainers: [*sidecar, *three], containers: [*one]}
    fits: {initContainers: [*three, *sidecar], containers: [*one]}
  limits-do-not-count:
    over: {containers: [{resources: {requests: {cpu: 5}, limits: {cpu: 8}}}]}
    fits: {containers: [{resources: {requests: {cpu: 4}, limits: {cpu: 8}}}]}
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: over, spec: "${over}"}
  - expect: {pod: over, is: unschedulable}
  - create: {pod: fits, spec: "${fits}"}
  - expect: {pod: fits, boundTo: n1}
