"""Decides whether a volume matches a claim, or can be provisioned for it. It makes no requests."""

from collections.abc import Iterable, Mapping

from pytest_schedtest.bundled.scheduler.plugins.storage import class_name
from pytest_schedtest.kube.objects import Obj, dig, is_terminating, key_of, labels_of, uid_of
from pytest_schedtest.kube.quantity import milli
from pytest_schedtest.kube.selectors import selects, selects_node

_MUST_BE_EQUAL = ("volumeMode", "volumeAttributesClassName")


def size_of(volume: Obj) -> int:
    return milli(dig(volume, "spec", "capacity", "storage") or 0)


def is_reachable(volume: Obj, node: Obj) -> bool:
    return selects_node(dig(volume, "spec", "nodeAffinity", "required"), node)


def is_prebound_to(volume: Obj, claim: Obj) -> bool:
    reference = volume["spec"].get("claimRef") or {}
    named = (reference.get("namespace"), reference.get("name"))
    return named == key_of(claim) and reference.get("uid") in (None, "", uid_of(claim))


def candidates(claim: Obj, volumes: Iterable[Obj]) -> list[Obj]:
    """Returns the volumes that match a claim, smallest first, or only the one that is pre-bound to it."""
    spec = claim["spec"]
    matching = [
        volume
        for volume in volumes
        if class_name(volume) == class_name(claim)
        and size_of(volume) >= requested_size(claim)
        and not is_terminating(volume)
        and all(volume["spec"].get(key) == spec.get(key) for key in _MUST_BE_EQUAL)
    ]
    if prebound := [volume for volume in matching if is_prebound_to(volume, claim)]:
        return prebound[:1]
    free = (
        volume
        for volume in matching
        if not volume["spec"].get("claimRef")
        and dig(volume, "status", "phase") == "Available"
        and set(spec.get("accessModes", ())) <= set(volume["spec"].get("accessModes", ()))
        and selects(spec.get("selector", {}), labels_of(volume))
    )
    return sorted(free, key=size_of)


def can_provision(storage_class: Obj, labels: Mapping[str, str]) -> bool:
    terms = [term.get("matchLabelExpressions") for term in storage_class.get("allowedTopologies") or ()]
    allowed = not terms or any(
        term and all(labels.get(r["key"]) in r["values"] for r in term) for term in terms
    )
    return allowed and storage_class["provisioner"] != "kubernetes.io/no-provisioner"


def has_capacity(claim: Obj, capacities: Iterable[Obj], labels: Mapping[str, str]) -> bool:
    return any(
        capacity["storageClassName"] == class_name(claim)
        and milli(capacity.get("maximumVolumeSize") or capacity.get("capacity") or 0) >= requested_size(claim)
        and selects(capacity.get("nodeTopology"), labels)
        for capacity in capacities
    )


def requested_size(claim: Obj) -> int:
    return milli(dig(claim, "spec", "resources", "requests", "storage") or 0)
