"""Works out whether a pod's ResourceClaim can be allocated on a node, by trying every combination."""

import re
from collections.abc import Iterator
from itertools import combinations, product

from pytest_schedtest.explore.cluster_model import ClusterModel
from pytest_schedtest.kube.devices import DeviceId, claim_names, held_devices, reaches
from pytest_schedtest.kube.objects import Obj

DRIVER = "card.sched.test"
DOMAIN = "traits.sched.test"


def model_selector(model: str) -> str:
    """Returns the only kind of CEL expression that generated cases use, besides a class's own."""
    return f"device.attributes['{DOMAIN}'].model == '{model}'"


def model_of(device: Obj) -> str:
    return str(device["attributes"][f"{DOMAIN}/model"]["string"])


def device_rules(cluster: ClusterModel, pod: Obj, node: Obj) -> Iterator[str]:
    for name in claim_names(pod):
        claim = cluster.get("ResourceClaim", name)
        if not claim:
            yield "device-claim"
        elif not cluster.all("DeviceClass"):
            yield "device-class"
        elif not _can_allocate(cluster, claim["spec"]["devices"], node):
            yield "devices"


def _can_allocate(cluster: ClusterModel, wanted: Obj, node: Obj) -> bool:
    models = {
        (DRIVER, spec["pool"]["name"], device["name"]): model_of(device)
        for spec in (one["spec"] for one in cluster.all("ResourceSlice"))
        if reaches(node, spec)
        for device in spec["devices"]
    }
    taken = set().union(*map(held_devices, cluster.all("ResourceClaim")))
    choices = [
        [
            choice
            for one in request.get("firstAvailable") or [request["exactly"]]
            for choice in _choices(cluster, one, models)
        ]
        for request in wanted["requests"]
    ]
    for combination in product(*choices):
        devices = [device for choice in combination for device in choice]
        is_mixed = len({models[device] for device in devices}) > 1
        if len(devices) == len(set(devices) - taken) and not (wanted.get("constraints") and is_mixed):
            return True
    return False


def _choices(cluster: ClusterModel, request: Obj, models: dict[DeviceId, str]) -> list[tuple[DeviceId, ...]]:
    """Returns each set of devices that would meet a request, if none of them were taken."""
    device_class = cluster.get("DeviceClass", request["deviceClassName"])
    selectors = [*device_class["spec"]["selectors"], *request.get("selectors", ())]
    required = {
        model for one in selectors for model in re.findall(r"model == '(\w+)'", one["cel"]["expression"])
    }
    matching = [device for device, model in models.items() if required <= {model}]
    return list(combinations(matching, request.get("count") or max(len(matching), 1)))
