# The bundled scheduler with the plugin in gang_plugin.py.
apiVersion: sched.test/v1
kind: Target
extends: bundled
install: [../../fixtures/manifests/pod-groups.yaml]
components:
  descheduler: null
  operator: null
  scheduler:
    serviceAccount: null
    command: ["${python}", "${here}/gang_plugin.py", "--config=${dir}/config.yaml", "--port=${port.metrics}"]
    files:
      config.yaml: |
        apiVersion: kubescheduler.config.k8s.io/v1
        kind: KubeSchedulerConfiguration
        clientConnection: {kubeconfig: "${kubeconfig}", qps: -1}
        leaderElection: {leaderElect: false}
        podInitialBackoffSeconds: 0.05
        podMaxBackoffSeconds: 0.05
        profiles:
          - schedulerName: ${schedulerName}
            plugins: {multiPoint: {enabled: [{name: Gang}]}}
features: [preemption]
permit: {driver: gang}
