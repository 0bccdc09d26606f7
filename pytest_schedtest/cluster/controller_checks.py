"""Defines a harmless test object for each controller, to find out whether that controller is running.

Nothing in the API says which controllers a cluster runs, so each controller is given some work.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from pytest_schedtest.cluster.controllers import loop_name
from pytest_schedtest.kube import resources
from pytest_schedtest.kube.objects import Obj, dig
from pytest_schedtest.kube.resources import Resource

_QUOTAS = Resource("", "v1", "resourcequotas", "ResourceQuota", namespaced=True)
_SERVICES = Resource("", "v1", "services", "Service", namespaced=True)
_ENDPOINTS = Resource("", "v1", "endpoints", "Endpoints", namespaced=True)
_SLICES = Resource("discovery.k8s.io", "v1", "endpointslices", "EndpointSlice", namespaced=True)

_UNMATCHED_LABELS = {"sched.test/controller-check": "none"}
_POD = {"containers": [{"name": "main", "image": "sched.test/pause"}], "nodeSelector": _UNMATCHED_LABELS}
_TEMPLATE = {"metadata": {"labels": _UNMATCHED_LABELS}, "spec": _POD}
_WORKLOAD = {"selector": {"matchLabels": _UNMATCHED_LABELS}, "template": _TEMPLATE}
_JOB = {"suspend": True, "template": {"spec": {**_POD, "restartPolicy": "Never"}}}
_STORAGE = {"storageClassName": "sched.test", "accessModes": ["ReadWriteOnce"]}
_VOLUME = {**_STORAGE, "capacity": {"storage": "1"}, "csi": {"driver": "sched.test", "volumeHandle": "none"}}
_CLAIM = {**_STORAGE, "resources": {"requests": {"storage": "1"}}}
_SERVICE = {"clusterIP": "None", "selector": _UNMATCHED_LABELS}
_NO_OWNER = {"apiVersion": "v1", "kind": "ConfigMap", "name": "absent", "uid": "absent"}


@dataclass(frozen=True)
class ControllerCheck:
    """Describes an object to create, and how to recognise that the controller has acted on it."""

    resource: Resource
    body: Obj = field(default_factory=dict)
    shows: Callable[[Obj], object] | None = None
    """Returns true for the object once the controller has acted. None means that the object is deleted."""
    makes: Resource | None = None
    """If set, `shows` is applied to the objects of this resource that the controller creates."""
    seconds: float = 10
    """How long the controller gets to act. The namespace controller waits 5 s to begin."""
    is_deleted: bool = False
    """If true, the check deletes the object, and waits for the controller to finish the deletion."""


def _observed(resource: Resource, spec: Obj) -> ControllerCheck:
    return ControllerCheck(resource, {"spec": spec}, lambda obj: dig(obj, "status", "observedGeneration"))


def _named(name: str) -> Callable[[Obj], bool]:
    return lambda obj: obj["metadata"]["name"] == name


_CHECKS = {
    "cronjob": ControllerCheck(
        resources.CRON_JOBS,
        {
            # A run is overdue, so a Job is made at once. It is suspended, and makes no pod.
            "spec": {"schedule": "0 0 1 1 *", "jobTemplate": {"spec": _JOB}},
            "status": {"lastScheduleTime": "2020-06-01T00:00:00Z"},
        },
        lambda obj: dig(obj, "status", "active"),
    ),
    "daemonset": _observed(resources.DAEMON_SETS, _WORKLOAD),
    "deployment": _observed(resources.DEPLOYMENTS, {**_WORKLOAD, "replicas": 0, "paused": True}),
    "disruption": _observed(
        resources.BUDGETS, {"minAvailable": 0, "selector": {"matchLabels": _UNMATCHED_LABELS}}
    ),
    "endpoint": ControllerCheck(_SERVICES, {"spec": _SERVICE}, bool, makes=_ENDPOINTS),
    "endpointslice": ControllerCheck(_SERVICES, {"spec": _SERVICE}, bool, makes=_SLICES),
    "garbagecollector": ControllerCheck(
        resources.CONFIG_MAPS, {"metadata": {"ownerReferences": [_NO_OWNER]}}
    ),
    "job": ControllerCheck(resources.JOBS, {"spec": _JOB}, lambda obj: dig(obj, "status", "conditions")),
    "namespace": ControllerCheck(resources.NAMESPACES, is_deleted=True),
    "persistentvolume-binder": ControllerCheck(
        resources.VOLUMES,
        {"spec": _VOLUME},
        lambda obj: dig(obj, "status", "phase") == "Available",
        seconds=25,  # It repeats a failed write only in its full pass, which comes every 15 s.
    ),
    "pv-protection": ControllerCheck(resources.VOLUMES, {"spec": _VOLUME}, is_deleted=True),
    "pvc-protection": ControllerCheck(resources.CLAIMS, {"spec": _CLAIM}, is_deleted=True),
    "replicaset": _observed(resources.REPLICA_SETS, {**_WORKLOAD, "replicas": 0}),
    "replicationcontroller": _observed(
        resources.REPLICATION_CONTROLLERS, {"replicas": 0, "template": _TEMPLATE}
    ),
    "resourcequota": ControllerCheck(
        _QUOTAS, {"spec": {"hard": {"secrets": "100"}}}, lambda obj: dig(obj, "status", "hard")
    ),
    "root-ca-cert-publisher": ControllerCheck(
        resources.CONFIG_MAPS, {}, _named("kube-root-ca.crt"), makes=resources.CONFIG_MAPS
    ),
    "serviceaccount": ControllerCheck(resources.CONFIG_MAPS, {}, _named("default"), makes=resources.ACCOUNTS),
    "statefulset": _observed(resources.STATEFUL_SETS, {**_WORKLOAD, "replicas": 0, "serviceName": "none"}),
}

CHECKS = {loop_name(name): check for name, check in _CHECKS.items()}
"""The checks by the canonical name of their controller."""
