apiVersion: v1
kind: ServiceAccount
metadata: {name: acme, namespace: default}
