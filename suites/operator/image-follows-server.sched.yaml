# A target whose default image doesn't follow the server leaves deploy-stock-scheduler undefined.
apiVersion: sched.test/v1
kind: Scenario
id: operator-image-follows-server
title: The default image has the server's release as its tag, without a vendor's suffix
requires: [operator]
reference: docs/operator.md#rules-of-the-suite
cases:
  eks: {version: v1.30.2-eks-1552ad0, minor: 30+, tag: v1.30.2}
  gke: {version: v1.31.5-gke.1023000, minor: "31", tag: v1.31.5}
  k3s: {version: v1.33.1+k3s1, minor: "33", tag: v1.33.1}
steps:
  - fault:
      request: {path: /version, by: operator}
      do: rewrite
      merge: {gitVersion: "${version}", minor: "${minor}"}
  - restart: operator
  - do: deploy-stock-scheduler
  - expect:
      kind: Deployment
      labels: ${param.deployedLabels}
      match: {spec: {template: {spec: {containers: [{image: {$regex: "/kube-scheduler:${tag}$"}}]}}}}
