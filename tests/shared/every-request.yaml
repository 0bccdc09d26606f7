# The scenario of test_accounts.py.
apiVersion: sched.test/v1
kind: Scenario
id: every-request
title: The bundled components make every kind of request that they can
steps:
  # The scheduler preempts, holds a pod, and reads one whose bind was not confirmed.
  - create: {node: n1, cpu: 10}
  - create: {pod: victim, cpu: 10, priority: 10, nodeName: n1}
  - fault: {request: bind, pod: urgent, do: fail, status: 504, times: 1}
  - create: {pod: urgent, cpu: 1, priority: 1000}
  - expect: {pod: urgent, is: bound}
  - create: {pod: held, hold: true}
  - permit: {pod: held, do: allow}
  - expect: {pod: held, is: bound}

  # It allocates a device, and reads the claim after a write that failed.
  - create: {node: equipped, devices: 1, taints: ["devices:NoSchedule"]}
  - fault: {request: {verb: patch, resource: resourceclaims/status}, do: fail, times: 1}
  - create: {pod: equipped, claims: 1, spec: {tolerations: [{key: devices, operator: Exists}]}}
  - expect: {pod: equipped, is: bound}

  # It takes a volume for one claim, and asks for a new one for another.
  - create:
      - apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata: {name: late}
        provisioner: disk.sched.test
        volumeBindingMode: WaitForFirstConsumer
      - apiVersion: v1
        kind: PersistentVolume
        metadata: {name: spare}
        spec:
          capacity: {storage: 1Gi}
          accessModes: [ReadWriteOnce]
          storageClassName: late
          hostPath: {path: /spare}
        status: {phase: Available}
      - apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: small}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: late}
      - {file: "${param.manifests}/waiting-claim.yaml"}
  - create:
      pod: claimant
      spec:
        volumes:
          - {name: small, persistentVolumeClaim: {claimName: small}}
          - {name: data, persistentVolumeClaim: {claimName: data}}
  - expect:
      - {requests: {verb: patch, resource: persistentvolumes, status: 200}}
      - {requests: {verb: patch, resource: persistentvolumeclaims, status: 200}}

  # The throttler reads a throttle again after a conflict.
  - fault: {request: {verb: update, resource: throttles/status}, do: fail, status: 409, times: 1}
  - fault: {request: {verb: update, resource: clusterthrottles/status}, do: fail, status: 409, times: 1}
  - create:
      - apiVersion: schedule.k8s.everpeace.github.com/v1alpha1
        kind: Throttle
        metadata: {name: t}
        spec: &limit
          throttlerName: kube-throttler
          threshold: {resourceCounts: {pod: 2}}
          selector: {selectorTerms: [{podSelector: {matchLabels: {app: a}}}]}
      - {apiVersion: schedule.k8s.everpeace.github.com/v1alpha1, kind: ClusterThrottle, metadata: {name: t}, spec: *limit}
  - expect:
      - {kind: Throttle, name: t, match: {status: {throttled: {}}}}
      - {kind: ClusterThrottle, name: t, match: {status: {throttled: {}}}}

  # The descheduler reads storage and namespaces, evicts, and waits for a replacement.
  - create: {file: "${param.manifests}/one-volume-per-node.yaml"}
  - create: {node: hot, cpu: 10}
  - create: {file: "${param.manifests}/web-replica-set.yaml"}
  - create:
      - pod: ballast
        cpu: 8
        nodeName: hot
        spec:
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/hostname
                  labelSelector: {matchLabels: {app: none}}
                  namespaceSelector: {matchLabels: {team: none}}
      - {pod: moved, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - create: {node: cold, cpu: 10}
  - expect:
      - {pod: moved, is: evicted}
      - {requests: {verb: watch, resource: pods, by: descheduler}}
      - {requests: {verb: create, resource: events, by: descheduler, status: 201}}

  # The operator makes a scheduler's objects, and removes them.
  - do: deploy-scheduler
  - expect: {requests: {verb: create, resource: events, by: operator, status: 201}}
  - delete: {kind: SecondaryScheduler, name: second}
  - expect: {kind: SecondaryScheduler, name: second, is: gone}
