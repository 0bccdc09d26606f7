"""Generates claims, classes and slices that block the pending pod, and changes to them."""

from collections.abc import Iterator

from pytest_schedtest.explore.builder import LABEL_VALUES, ClusterBuilder, merge_into
from pytest_schedtest.explore.cluster_model import ClusterModel, PlannedChange, patch_step, reference
from pytest_schedtest.explore.fit_devices import DOMAIN, DRIVER, model_of, model_selector
from pytest_schedtest.kube.devices import allocation_of
from pytest_schedtest.kube.objects import Obj, name_of

_CLASS = "late"
_CLAIM = "vol1"
_ANY = {"class": _CLASS}
_MODEL_A = _ANY | {"selector": model_selector("a")}
_SHAPES: dict[str, Obj] = {
    "one": {"requests": _ANY},
    "two": {"requests": _ANY | {"count": 2}},
    "selector": {"requests": _MODEL_A},
    "two requests": {"requests": [_ANY, _MODEL_A]},
    "all": {"requests": _ANY | {"count": "All"}},
    "all selected": {"requests": _MODEL_A | {"count": "All"}},
    "same model": {"requests": _ANY | {"count": 2}, "matchAttribute": f"{DOMAIN}/model"},
}


def devices(builder: ClusterBuilder) -> None:
    _use_claim(builder, _SHAPES[builder.variant(*_SHAPES)])


def prioritized_list(builder: ClusterBuilder) -> None:
    options = [_ANY | {"count": 3}, _MODEL_A, _MODEL_A | {"count": "All"}]
    _use_claim(builder, {"requests": {"firstAvailable": builder.random.sample(options, 2)}})


def _use_claim(builder: ClusterBuilder, claim: Obj) -> None:
    lacking = builder.variant("devices", "devices", "devices", "no claim", "no class", "narrow class")
    narrowed = {"selector": model_selector("z")} if lacking == "narrow class" else {}
    builder.add_manifest({"deviceClass": _CLASS, "driver": DRIVER, **narrowed}, missing=lacking == "no class")
    builder.add_manifest({"claim": _CLAIM, **claim}, missing=lacking == "no claim")
    merge_into(builder.pod, claims=_CLAIM)
    is_network = builder.variant("local", "local", "network") == "network"
    places = (
        [{"nodeSelector": {"zone": "a"}}] if is_network else [{"nodeName": n["node"]} for n in builder.nodes]
    )
    for node in builder.nodes if is_network else ():
        merge_into(node, labels={"zone": builder.pick(*LABEL_VALUES)})
    for number, where in enumerate(places * builder.pick(1, 1, 2), start=1):
        models = [builder.pick(*LABEL_VALUES) for _ in range(builder.pick(1, 1, 2))]
        is_missing = builder.chance(0.3)
        builder.add_manifest(_slice(f"pool{number}", where, models), missing=is_missing)
        if not is_missing and builder.chance(0.6):
            results = [{"request": "r0", "driver": DRIVER, "pool": f"pool{number}", "device": "d0"}]
            status = {"allocation": {"devices": {"results": results}}}
            builder.add_manifest({"claim": f"vol{number + 1}", "requests": _ANY, "merge": {"status": status}})


def _slice(name: str, where: Obj, models: list[str], **more: int) -> Obj:
    listed = [{"attributes": {f"{DOMAIN}/model": model}} for model in models]
    return {"slice": name, "driver": DRIVER, **where, "devices": listed, **more}


def device_changes(cluster: ClusterModel) -> Iterator[PlannedChange]:
    for obj in cluster.all("ResourceSlice"):
        spec = obj["spec"]
        where = {"nodeName": spec["nodeName"]} if "nodeName" in spec else {"nodeSelector": {"zone": "a"}}
        models = [model_of(device) for device in spec["devices"]]
        variants = {"added": [*models, "a"], "changed": ["a"] * len(models), "removed": models[:-1]}
        for detail, new in variants.items():
            if new and new != models:
                body = _slice(name_of(obj), where, new, generation=spec["pool"]["generation"] + 1)
                yield PlannedChange("slice-changes", [{"create": body}], detail)
        yield PlannedChange("slice-deleted", [{"delete": reference(obj)}])
    for obj in cluster.all("DeviceClass"):
        for detail, keys in (("widened", {}), ("narrowed", {"selector": model_selector("a")})):
            body = {"deviceClass": name_of(obj), "driver": DRIVER, **keys}
            yield PlannedChange("device-class-changes", [{"create": body}], detail)
    for obj in cluster.all("ResourceClaim"):
        deletion, plain = {"delete": reference(obj)}, {"create": {"claim": name_of(obj), "requests": _ANY}}
        if allocation_of(obj):
            yield PlannedChange("device-claim-deallocated", [patch_step(obj, status={"allocation": None})])
            yield PlannedChange("device-claim-deleted", [deletion])
        else:
            yield PlannedChange("device-claim-replaced", [deletion, plain])
