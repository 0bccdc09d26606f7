# kube-scheduler's target, with this module's program in place of the stock one.
apiVersion: sched.test/v1
kind: Target
name: approval
extends: kube-scheduler
schedulerName: approval-scheduler
params:
  plugins: {multiPoint: {enabled: [{name: Approval}]}}
components:
  scheduler:
    command:
      - bin/approval-scheduler
      - --config=${dir}/config.yaml
      - --bind-address=127.0.0.1
      - --secure-port=${port.metrics}
      - --authorization-always-allow-paths=/metrics
      - --feature-gates=${featureGates}
      # An API server before 1.37 has no DeviceTaintRules at v1, and the scheduler would wait for them for ever.
      - --feature-gates=DRADeviceTaintRules=false
      - --v=2
permit: {driver: annotation}
# The version of k8s.io/kubernetes in go.mod. It selects the known issues that are inherited.
builtOn: 1.37.3
