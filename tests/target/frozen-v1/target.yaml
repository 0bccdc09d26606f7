# Every key of the first release. Never edit it: files that users saved then must load for ever.
apiVersion: sched.test/v1
kind: Target
name: acme
extends: kube-scheduler
schedulerName: acme
install: [account.yaml]
params: {workers: 4, state: "${dir}/state"}
components:
  scheduler:
    role: scheduler
    command: [bin/acme, --config, "${dir}/acme.yaml", "--tools=${bin}", "--workers=${param.workers}"]
    env: {KUBECONFIG: "${kubeconfig}", SEARCH: "${env.PATH}", DEBUG: true}
    cwd: ${here}
    serviceAccount: default/acme
    metrics: http://127.0.0.1:${port.metrics}/metrics
    files:
      acme.yaml: |
        name: ${schedulerName}
        prompt: $${literal}
  sweeper: {role: descheduler, oneShot: true, command: ["${python}", -m, sweeper]}
  operator: {role: operator, image: "acme/operator:1"}
features: [preemption, pod-affinity]
maxBackoff: 10s
retryPeriod: 1s
settle: 500ms
permit: {driver: annotation}
podTemplate: {metadata: {labels: {queue: "${namespace}"}}}
nodeTemplate: {metadata: {labels: {pool: acme}}}
define:
  submit:
    - create: {pod: "${name}", cpu: "${index}", annotations: {at: "${now+1s}"}}
ready:
  - create: [{node: n1}, {pod: p}]
  - expect: {pod: p, is: bound}
knownIssues:
  gating-*: ACME-1
  bind-retried-after-error[conflict]: {reason: ACME-2, flaky: true, k8s: "<1.32"}
  permit-?olds-up-nobody: [{reason: ACME-3, k8s: "1.30"}, {reason: ACME-4}]
