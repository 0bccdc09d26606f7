"""The ConfigMap and the Deployment of a scheduler."""

import orjson

from pytest_schedtest.bundled.operator.drift import digest
from pytest_schedtest.bundled.operator.resource import DesiredScheduler
from pytest_schedtest.kube.objects import Obj

_CONFIG = "--config=/scheduler/config.yaml"
# Delegated authentication would need to read kube-system, and only the probes use the port.
_STOCK_ARGS = [_CONFIG, "--authentication-skip-lookup", "--v=2"]
_PROGRAMS = {
    "kube-scheduler": (["kube-scheduler"], _STOCK_ARGS, "HTTPS", 10259),
    "schedtest": (["schedtest"], ["scheduler", _CONFIG, "--bind-address=0.0.0.0"], "HTTP", 10251),
}
_RESOURCES = {"requests": {"cpu": "10m", "memory": "50Mi"}, "limits": {"cpu": "100m", "memory": "200Mi"}}
_FOR_30_SECONDS = {"operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 30}
_TOLERATIONS = [
    {"key": "node.kubernetes.io/disk-pressure", "operator": "Exists"},
    {"key": "node.kubernetes.io/not-ready", **_FOR_30_SECONDS},
    {"key": "node.kubernetes.io/unreachable", **_FOR_30_SECONDS},
]
_SECURITY_CONTEXT = {
    "runAsNonRoot": True,
    "runAsUser": 65534,
    "readOnlyRootFilesystem": True,
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "seccompProfile": {"type": "RuntimeDefault"},
}


def configuration(desired: DesiredScheduler) -> Obj:
    """Returns the body of the scheduler's ConfigMap. It uses v1, which every release since 1.25 loads."""
    election = {"leaderElect": True, "resourceNamespace": desired.namespace, "resourceName": desired.name}
    config = {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "leaderElection": election,
        "profiles": [{"schedulerName": desired.scheduler_name}],
    }
    return {"data": {"config.yaml": orjson.dumps(config, option=orjson.OPT_INDENT_2).decode()}}


def deployment(desired: DesiredScheduler) -> Obj:
    """Returns the Deployment's body. Pods carry the configuration's digest, so a change replaces them."""
    pod = {
        "serviceAccountName": desired.name,
        "priorityClassName": "system-cluster-critical",
        "tolerations": _TOLERATIONS,
        "volumes": [{"name": "config", "configMap": {"name": desired.name}}],
        "containers": [_container(desired)],
    }
    metadata = {
        "labels": desired.labels,
        "annotations": {"sched.test/config": digest(configuration(desired))},
    }
    return {
        "spec": {
            "replicas": desired.spec.get("replicas", 1),
            "selector": {"matchLabels": desired.labels},
            "template": {"metadata": metadata, "spec": pod},
        }
    }


def _container(desired: DesiredScheduler) -> Obj:
    command, args, scheme, port = _PROGRAMS[desired.spec.get("program", "kube-scheduler")]
    given = {part: amounts for part, amounts in (desired.spec.get("resources") or {}).items() if amounts}
    health = {"httpGet": {"scheme": scheme, "port": port, "path": "/healthz"}, "timeoutSeconds": 15}
    return {
        "name": "scheduler",
        "image": desired.image,
        "imagePullPolicy": "IfNotPresent",
        "command": command,
        "args": args,
        "resources": given or _RESOURCES,
        "volumeMounts": [{"name": "config", "mountPath": "/scheduler", "readOnly": True}],
        "startupProbe": health | {"periodSeconds": 5, "failureThreshold": 180},
        "readinessProbe": health | {"periodSeconds": 5},
        "livenessProbe": health | {"failureThreshold": 30},
        "securityContext": _SECURITY_CONTEXT,
    }
