"""The default steps that make gangs and queues, with the PodGroup and ElasticQuota of scheduler-plugins."""

from collections.abc import Collection, Mapping
from typing import Any

from pytest_schedtest.kube.objects import Obj

MEMBER_OF = "scheduling.x-k8s.io/pod-group"

_API_VERSION = "scheduling.x-k8s.io/v1alpha1"
_LIMITS = {"cpu": "${cpu}m", "memory": "${memory}M", "nvidia.com/gpu": "${gpus}"}
_AMPLE = {"cpu": 1_000_000, "memory": 1_000_000, "gpus": 1000}


def pod_group(name: str, size: int | str, seconds: int | str) -> Obj:
    return {
        "apiVersion": _API_VERSION,
        "kind": "PodGroup",
        "metadata": {"name": name},
        "spec": {"minMember": size, "scheduleTimeoutSeconds": seconds},
    }


def _create_quota(guarantee: Obj, limit: Obj) -> list[Any]:
    metadata = {"name": "queue", "namespace": "${queue}"}
    spec = {"min": guarantee, "max": limit}
    return [
        {"create": {"apiVersion": _API_VERSION, "kind": "ElasticQuota", "metadata": metadata, "spec": spec}}
    ]


_NEW_LIMIT = {"spec": {"min": {"cpu": "${cpu}m"}, "max": {"cpu": "${cpu}m"}}}
_RESTART: dict[str, list[Any]] = {"restart-queueing": [{"restart": "scheduler"}]}
_STEPS_BY_FEATURE: dict[str, dict[str, list[Any]]] = {
    "gang-fit": {
        "create-gang": [{"create": pod_group("${gang}", "${size}", "${seconds}")}],
        "create-gang-member": [
            {
                "create": {
                    "pod": "${pod}",
                    "labels": {MEMBER_OF: "${gang}"},
                    "cpu": "${cpu}",
                    "spec": "${spec}",
                }
            }
        ],
        "set-gang-priority": [],  # A PodGroup has no priority of its own.
        **_RESTART,
    },
    "quota": {
        "create-queue": _create_quota(_LIMITS, _LIMITS),
        "create-elastic-queue": _create_quota({"cpu": "${guarantee}m"}, {"cpu": "${cpu}m"}),
        "set-queue-limit": [
            {"patch": {"kind": "ElasticQuota", "name": "queue", "namespace": "${queue}", "merge": _NEW_LIMIT}}
        ],
        **_RESTART,
    },
}
_GOES_WITH = {
    "set-gang-priority": "create-gang",
    "create-elastic-queue": "create-queue",
    "set-queue-limit": "create-queue",
}
"""The default steps that are right only as long as another step has its default too."""

STEP_NAMES = frozenset(name for steps in _STEPS_BY_FEATURE.values() for name in steps)
DEFAULT_ARGUMENTS: dict[str, Obj] = {
    "create-gang": {"seconds": 60},
    "create-gang-member": {"cpu": 1, "spec": {}, "seconds": 60},
    "create-queue": _AMPLE,
    "create-elastic-queue": {"cpu": _AMPLE["cpu"], "borrowable": _AMPLE["cpu"]},
}
"""The arguments that a scenario may leave out. A target's own steps get them too."""


def with_default_steps(defined: Mapping[str, list[Any]], features: Collection[str]) -> dict[str, list[Any]]:
    """Returns a target's own steps, and the default ones of its features."""
    defaults = {
        name: steps
        for feature in _STEPS_BY_FEATURE.keys() & features
        for name, steps in _STEPS_BY_FEATURE[feature].items()
        if _GOES_WITH.get(name) not in defined
    }
    return {**defaults, **defined}
