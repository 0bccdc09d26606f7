"""An in-memory model of a small cluster, which takes the same steps as a real cluster."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from pytest_schedtest.cluster.agent import is_off
from pytest_schedtest.harness.model.device_shorthands import ClaimForm, DeviceClassForm, SliceForm
from pytest_schedtest.harness.model.shorthands import NamespaceForm, NodeForm, PodForm
from pytest_schedtest.kube.objects import Obj, dig, is_terminating, labels_of, merge_patch, name_of
from pytest_schedtest.kube.pods import is_finished, node_of

OWN_NAMESPACE = "${namespace}"
HOSTNAME = "kubernetes.io/hostname"
PENDING = ("p", "q")
"""The names of the pod that a case is about, and of the identical second pod that some cases have."""
NOMINEE = "nominee"
"""The name of a pod that has preempted another pod, and waits for its victim to terminate."""
ALIASES = ("red", "blue")
"""The names of a case's extra namespaces."""
SHRINKING_TO = "shrinkingTo"
"""The key under which the model keeps the new requests of a pod whose resize is held."""
THROTTLES = ("Throttle", "ClusterThrottle")

Step = Obj
"""A step as a scenario file has it: one verb and its body."""

_DEVICE_FORMS: dict[str, tuple[str, type[SliceForm | DeviceClassForm | ClaimForm]]] = {
    "slice": ("ResourceSlice", SliceForm),
    "deviceClass": ("DeviceClass", DeviceClassForm),
    "claim": ("ResourceClaim", ClaimForm),
}
"""The kind and the form of each shorthand for devices."""


class PlannedChange(NamedTuple):
    """Holds the steps of one change. `detail` distinguishes changes of the same kind."""

    kind: str
    steps: list[Step]
    detail: str = ""


def kind_and_name(body: Obj) -> tuple[str, str]:
    """Returns the kind and name of the object in a step's body. Names are unique within a case."""
    if "kind" in body:
        return body["kind"], body.get("name") or body["metadata"]["name"]
    key = next(key for key in ("pod", "node", *_DEVICE_FORMS, "namespace") if key in body)
    return _DEVICE_FORMS[key][0] if key in _DEVICE_FORMS else key.title(), body[key]


def namespace_variable(alias: str | None) -> str:
    """Returns the scenario variable, such as `${namespaces.red}`, for a namespace alias."""
    return f"${{namespaces.{alias}}}" if alias else OWN_NAMESPACE


def reference(obj: Obj) -> Obj:
    """Returns the keys by which a step names this object."""
    kind, name = kind_and_name(obj)
    namespace = obj["metadata"].get("namespace")
    named = {kind.lower(): name} if kind in ("Pod", "Node", "Namespace") else {"kind": kind, "name": name}
    return named | ({"namespace": namespace} if namespace else {})


def patch_step(obj: Obj, **merge: Any) -> Step:
    return {"patch": {**reference(obj), "merge": merge}}


def strings_in(value: Any) -> set[str]:
    """Returns every key and every string value, at any depth."""
    if isinstance(value, dict):
        return set(value).union(*map(strings_in, value.values()))
    if isinstance(value, list | tuple):
        return set().union(*map(strings_in, value))
    return {value} if isinstance(value, str) else set()


@dataclass(frozen=True)
class ClusterModel:
    """A cluster's manifests in memory, by kind and name. A step on a missing object raises KeyError."""

    objects: dict[tuple[str, str], Obj] = field(default_factory=dict)

    def get(self, kind: str, name: str | None) -> Obj:
        return self.objects.get((kind, name or ""), {})

    def all(self, *kinds: str) -> list[Obj]:
        return [obj for (kind, _), obj in self.objects.items() if kind in kinds]

    @cached_property
    def nodes(self) -> list[Obj]:
        return self.all("Node")

    @cached_property
    def bound_pods(self) -> list[Obj]:
        """Returns the pods that have a node and have not finished."""
        return [pod for pod in self.all("Pod") if node_of(pod) and not is_finished(pod)]

    @property
    def pending_pods(self) -> list[Obj]:
        return [pod for name in PENDING if (pod := self.get("Pod", name))]

    @property
    def pending_pod(self) -> Obj:
        return self.get("Pod", PENDING[0])

    @property
    def nominee(self) -> Obj:
        return self.get("Pod", NOMINEE)

    def pods_on(self, node: Obj) -> list[Obj]:
        return [pod for pod in self.bound_pods if node_of(pod) == name_of(node)]

    def namespace_labels(self, pod: Obj) -> dict[str, str]:
        namespace = self.get("Namespace", pod["metadata"].get("namespace"))
        return labels_of(namespace) if namespace else {}

    def after(self, steps: Iterable[Step]) -> "ClusterModel":
        objects = dict(self.objects)
        for step in steps:
            ((verb, body),) = step.items()
            key = kind_and_name(body)
            if verb == "create" and key in objects and key[0] not in ("ResourceSlice", "DeviceClass"):
                raise KeyError(key)
            obj = _manifest(body) if verb == "create" else _changed(objects[key], verb, body)
            if obj is None:
                del objects[key]
            else:
                objects[key] = obj
        return ClusterModel(objects)

    def with_pod_on(self, pod: Obj, node: str | None) -> "ClusterModel":
        """Returns a copy in which the pod is bound to the node, or is removed if the node is None."""
        others = {key: obj for key, obj in self.objects.items() if key != kind_and_name(pod)}
        if node:
            others[kind_and_name(pod)] = merge_patch(pod, {"spec": {"nodeName": node}})
        return ClusterModel(others)


def stays_terminating(pod: Obj) -> bool:
    """Returns whether the pod stays in the Terminating state after an ordinary deletion."""
    return is_off(pod) or bool(dig(pod, "metadata", "finalizers"))


def _manifest(body: Obj) -> Obj:
    if "kind" in body:
        return body
    if "node" in body:
        return NodeForm.model_validate(body).manifest({})
    for key, (_, device_form) in _DEVICE_FORMS.items():
        if key in body:
            return dict(device_form.model_validate(body).manifest())
    if "pod" not in body:
        return NamespaceForm.model_validate(body).manifest(body["namespace"])
    form = PodForm.model_validate(body)
    claims = [{"name": "c0", "resourceClaimName": use.claim} for use in form.claims] or None
    own = {
        "metadata": {"namespace": form.namespace},
        "spec": {"priority": form.priority, "resourceClaims": claims},
    }
    pod: Obj = merge_patch(merge_patch(form.with_containers(form.manifest()), form.merge), own)
    return pod


def _shrunk(pod: Obj, body: Obj) -> Obj:
    """A pod holds its old size until the resize is done. Meanwhile the model keeps the new one beside it."""
    wanted = {name: str(body[name]) for name in ("cpu", "memory") if name in body} or pod[SHRINKING_TO]
    if "until" in body:
        return pod | {SHRINKING_TO: wanted}
    containers = [merge_patch(pod["spec"]["containers"][0], {"resources": {"requests": wanted}})]
    return dict(merge_patch(pod, {"spec": {"containers": containers}, SHRINKING_TO: None}))


def _changed(obj: Obj, verb: str, body: Obj) -> Obj | None:
    """Returns the object after a `resize`, `patch` or `delete` step, or None if it is gone."""
    if verb == "resize":
        return _shrunk(obj, body)
    if verb == "patch":
        patched: Obj = merge_patch(obj, body["merge"])
        return None if is_terminating(patched) and not stays_terminating(patched) else patched
    is_delayed = dig(obj, "metadata", "finalizers") or (is_off(obj) and body.get("grace") != 0)
    if obj["kind"] == "Pod" and is_delayed:
        return {**obj, "metadata": {**obj["metadata"], "deletionTimestamp": "now"}}
    return None
