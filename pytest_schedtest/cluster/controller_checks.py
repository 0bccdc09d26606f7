"""For each controller, a harmless object that only this controller acts on.

Nothing in the API says which controllers a cluster runs, so the way to find out is to give each some work.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from pytest_schedtest.cluster.controllers import loop_name
from pytest_schedtest.kube.objects import Obj, dig
from pytest_schedtest.kube.resources import (
    ACCOUNTS,
    BUDGETS,
    CLAIMS,
    CONFIG_MAPS,
    DEPLOYMENTS,
    NAMESPACES,
    VOLUMES,
    Resource,
)

REPLICA_SETS = Resource("apps", "v1", "replicasets", "ReplicaSet", namespaced=True)
STATEFUL_SETS = Resource("apps", "v1", "statefulsets", "StatefulSet", namespaced=True)
DAEMON_SETS = Resource("apps", "v1", "daemonsets", "DaemonSet", namespaced=True)
REPLICATION_CONTROLLERS = Resource(
    "", "v1", "replicationcontrollers", "ReplicationController", namespaced=True
)
JOBS = Resource("batch", "v1", "jobs", "Job", namespaced=True)
CRON_JOBS = Resource("batch", "v1", "cronjobs", "CronJob", namespaced=True)

_QUOTAS = Resource("", "v1", "resourcequotas", "ResourceQuota", namespaced=True)
_SERVICES = Resource("", "v1", "services", "Service", namespaced=True)
_ENDPOINTS = Resource("", "v1", "endpoints", "Endpoints", namespaced=True)
_SLICES = Resource("discovery.k8s.io", "v1", "endpointslices", "EndpointSlice", namespaced=True)

_NOTHING = {"sched.test/controller-check": "none"}
_POD = {"containers": [{"name": "main", "image": "sched.test/pause"}], "nodeSelector": _NOTHING}
_TEMPLATE = {"metadata": {"labels": _NOTHING}, "spec": _POD}
_WORKLOAD = {"selector": {"matchLabels": _NOTHING}, "template": _TEMPLATE}
_JOB = {"suspend": True, "template": {"spec": {**_POD, "restartPolicy": "Never"}}}
_STORAGE = {"storageClassName": "sched.test", "accessModes": ["ReadWriteOnce"]}
_VOLUME = {**_STORAGE, "capacity": {"storage": "1"}, "csi": {"driver": "sched.test", "volumeHandle": "none"}}
_CLAIM = {**_STORAGE, "resources": {"requests": {"storage": "1"}}}
_SERVICE = {"clusterIP": "None", "selector": _NOTHING}
_NO_OWNER = {"apiVersion": "v1", "kind": "ConfigMap", "name": "absent", "uid": "absent"}


@dataclass(frozen=True)
class ControllerCheck:
    """What to create, and how the controller's work shows."""

    resource: Resource
    body: Obj = field(default_factory=dict)
    shows: Callable[[Obj], object] | None = None
    """Is true of the object once the controller has acted. None: the controller removes the object."""
    makes: Resource | None = None
    """If set, `shows` is about an object of this resource, which the controller makes in the namespace."""
    is_deleted: bool = False
    """The object is deleted first, and the controller finishes the deletion."""


def _observed(resource: Resource, spec: Obj) -> ControllerCheck:
    return ControllerCheck(resource, {"spec": spec}, lambda obj: dig(obj, "status", "observedGeneration"))


def _named(name: str) -> Callable[[Obj], bool]:
    return lambda obj: obj["metadata"]["name"] == name


_CHECKS = {
    "cronjob": ControllerCheck(
        CRON_JOBS,
        {
            # A run is overdue, so a Job is made at once. It is suspended, and makes no pod.
            "spec": {"schedule": "0 0 1 1 *", "jobTemplate": {"spec": _JOB}},
            "status": {"lastScheduleTime": "2020-06-01T00:00:00Z"},
        },
        lambda obj: dig(obj, "status", "active"),
    ),
    "daemonset": _observed(DAEMON_SETS, _WORKLOAD),
    "deployment": _observed(DEPLOYMENTS, {**_WORKLOAD, "replicas": 0, "paused": True}),
    "disruption": _observed(BUDGETS, {"minAvailable": 0, "selector": {"matchLabels": _NOTHING}}),
    "endpoint": ControllerCheck(_SERVICES, {"spec": _SERVICE}, bool, makes=_ENDPOINTS),
    "endpointslice": ControllerCheck(_SERVICES, {"spec": _SERVICE}, bool, makes=_SLICES),
    "garbagecollector": ControllerCheck(CONFIG_MAPS, {"metadata": {"ownerReferences": [_NO_OWNER]}}),
    "job": ControllerCheck(JOBS, {"spec": _JOB}, lambda obj: dig(obj, "status", "conditions")),
    "namespace": ControllerCheck(NAMESPACES, is_deleted=True),
    "persistentvolume-binder": ControllerCheck(
        VOLUMES, {"spec": _VOLUME}, lambda obj: dig(obj, "status", "phase") == "Available"
    ),
    "pv-protection": ControllerCheck(VOLUMES, {"spec": _VOLUME}, is_deleted=True),
    "pvc-protection": ControllerCheck(CLAIMS, {"spec": _CLAIM}, is_deleted=True),
    "replicaset": _observed(REPLICA_SETS, {**_WORKLOAD, "replicas": 0}),
    "replicationcontroller": _observed(REPLICATION_CONTROLLERS, {"replicas": 0, "template": _TEMPLATE}),
    "resourcequota": ControllerCheck(
        _QUOTAS, {"spec": {"hard": {"secrets": "100"}}}, lambda obj: dig(obj, "status", "hard")
    ),
    "root-ca-cert-publisher": ControllerCheck(CONFIG_MAPS, {}, _named("kube-root-ca.crt"), makes=CONFIG_MAPS),
    "serviceaccount": ControllerCheck(CONFIG_MAPS, {}, _named("default"), makes=ACCOUNTS),
    "statefulset": _observed(STATEFUL_SETS, {**_WORKLOAD, "replicas": 0, "serviceName": "none"}),
}

CHECKS = {loop_name(name): check for name, check in _CHECKS.items()}
"""By the controller's canonical name."""
