# A scheduler of several processes, with a queue in each namespace and an admission webhook.
apiVersion: sched.test/v1
kind: Target
name: pipeline
schedulerName: pipeline
install: [pipeline-install.yaml]
params: {greeting: hello}
components:
  scheduler:
    command: ["${python}", "${here}/pipeline_scheduler.py", scheduler]
  grouper:
    role: controller
    command: ["${python}", "${here}/pipeline_scheduler.py", grouper]
  binder:
    role: controller
    command: ["${python}", "${here}/pipeline_scheduler.py", binder]
  webhook:
    role: controller
    command: ["${python}", "${here}/pipeline_scheduler.py", webhook, "${webhook.port}", "${webhook.certDir}"]
features: [example.com/queues]
maxBackoff: 0s
settle: 4s
canaryTemplate:
  metadata: {labels: {canary: "yes"}}   # The scheduler answers no canary without it.
setup:
  - create: {apiVersion: v1, kind: ConfigMap, metadata: {name: "queue-${namespace}"}}
