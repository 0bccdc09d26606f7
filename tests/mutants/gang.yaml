# The bundled scheduler, with pods held by the permit driver `gang`.
apiVersion: sched.test/v1
kind: Target
extends: bundled
components: {descheduler: null, operator: null}
features: [preemption]
permit: {driver: gang}
