# The same scheduler as in contrary.yaml, with gangs.
apiVersion: sched.test/v1
kind: Target
extends: gang.yaml
components:
  scheduler:
    command: ["${python}", "${here}/contrary_scheduler.py", "--config=${dir}/config.yaml", "--port=${port.metrics}"]
