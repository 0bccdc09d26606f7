"""The optional features that a target can declare, and that scenarios can require."""

import re
from typing import Annotated, Any

from pydantic import PlainValidator

from pytest_schedtest.files.validation import one_of

FEATURES = {
    "borrowing": "lends a queue's idle quota to other queues, and takes it back",
    "custom-resources": "can keep a pod waiting for a custom resource; the target defines how",
    "device-admin-access": "device requests with adminAccess",
    "device-binding-conditions": "waits for a device's bindingConditions before the bind",
    "device-capacity": "shares out the capacity of devices that allow multiple allocations",
    "device-extended-resources": "meets a request for a class's extendedResourceName with devices",
    "device-partitions": "devices that consume shared counters",
    "device-prioritized-lists": "device requests with firstAvailable",
    "device-taints": "the taints of devices, and the tolerations of requests",
    "devices": "allocates devices to ResourceClaims (dynamic resource allocation)",
    "eviction": "a descheduler; the target defines how to run its strategies",
    "gang": "binds all of a group of pods or none; implied by the permit driver `gang`",
    "gang-fit": "binds no member of a gang unless the whole gang has room; implied by `gang`",
    "gang-minimum": "takes a gang's size as a minimum, and also places the members beyond it",
    "images": "has pods really run; implied by the target's `images`",
    "leader-election": "a second process stands by while the param `leaderElect` is true",
    "metrics": "serves scheduler_schedule_attempts_total; implied by a component's `metrics`",
    "operator": "deploys a scheduler from a custom resource; the target defines how",
    "permit": "can hold a pod after reserving its node; implied by the target's `permit`",
    "pod-affinity": "required pod affinity and anti-affinity",
    "preferences": "prefers nodes by preferred affinities, PreferNoSchedule taints and ScheduleAnyway",
    "preemption": "removes pods of lower priority to make room",
    "priority": "tries waiting pods in order of priority",
    "proxy": "its requests pass through the proxy; implied by its having `components`",
    "quota": "keeps the pods of a queue within its hard limit",
    "quota-at-placement": "charges a pod to its queue only while the pod has a node, or has reserved one",
    "resize": "counts a pod by what it holds during an in-place resize",
    "throttling": "enforces kube-throttler's Throttle and ClusterThrottle",
    "topology-spread": "topology spread constraints with DoNotSchedule",
    "volume-capacity": "the CSIStorageCapacity of drivers that publish it",
    "volume-limits": "the number of volumes that a node's CSINode allows",
    "volumes": "missing, unbound and bound claims, their volumes' node affinity, and ReadWriteOncePod",
}

INCLUDES = {
    "borrowing": "quota",
    "gang": "gang-fit",
    "gang-minimum": "gang-fit",
    "quota-at-placement": "quota",
}
"""The feature that a target offers by offering another."""

PARAMS = {
    "operator": ("resourceKind", "readyCondition", "deployedLabels", "deployedName", "configKey"),
    "throttling": ("throttlerName",),
}
"""The `params` that a target must define for each feature, because the feature's scenarios read them."""


VENDOR_FEATURE = re.compile(r"[a-z0-9][-a-z0-9.]{0,99}/[A-Za-z0-9][-A-Za-z0-9_.]{0,62}")
"""The form of a vendor's own feature. Its prefix keeps it apart from ours, and from misspellings of ours."""


def check_feature(name: Any) -> str:
    if isinstance(name, str) and VENDOR_FEATURE.fullmatch(name):
        return name
    try:
        return str(one_of(name, FEATURES, "feature"))
    except ValueError as error:
        raise ValueError(f"{error} (a feature of your own needs a prefix, like example.com/queues)") from None


Feature = Annotated[str, PlainValidator(check_feature, json_schema_input_type=str)]
