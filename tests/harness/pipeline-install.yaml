apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: pipeline}
webhooks:
  - name: pods.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
    clientConfig:
      service: {namespace: pipeline-system, name: pipeline, path: /pods}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: default}
data:
  filled: ${param.greeting} ${schedulerName}
  script: for port in 1 2; do echo ${port} ${HOME} ${params} $${k8s}; done
