# A correct scheduler with every feature of the bundled one, which works differently from kube-scheduler.
apiVersion: sched.test/v1
kind: Target
extends: bundled
components:
  descheduler: null
  operator: null
  scheduler:
    serviceAccount: null  # It evicts, which the bundled scheduler may not.
    command: ["${python}", "${here}/contrary_scheduler.py", "--config=${dir}/config.yaml", "--port=${port.metrics}"]
features:
  - borrowing
  - custom-resources
  - device-admin-access
  - device-prioritized-lists
  - devices
  - gang
  - gang-minimum
  - leader-election
  - pod-affinity
  - preemption
  - preferences
  - priority
  - quota-at-placement
  - resize
  - throttling
  - topology-spread
  - volume-capacity
  - volume-limits
  - volumes
