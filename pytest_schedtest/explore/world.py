"""A small cluster in memory, which takes the same steps as a real one."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from pytest_schedtest.cluster.agent import is_off
from pytest_schedtest.harness.steps.shorthands import NamespaceForm, NodeForm, PodForm
from pytest_schedtest.kube.objects import Obj, dig, is_terminating, labels_of, merge_patch
from pytest_schedtest.kube.pods import is_finished, node_of

HOME = "${namespace}"
HOSTNAME = "kubernetes.io/hostname"

Step = Obj
"""As a scenario file has it: one verb, and its body."""


def identity(body: Obj) -> tuple[str, str]:
    """The kind and name in a shorthand, a manifest or a reference. No two namespaces share a name."""
    if "kind" in body:
        return body["kind"], body.get("name") or body["metadata"]["name"]
    key = next(key for key in ("pod", "node", "namespace") if key in body)
    return key.title(), body[key]


def real_name(alias: str | None) -> str:
    """A namespace as a manifest names it."""
    return f"${{namespaces.{alias}}}" if alias else HOME


def reference(obj: Obj) -> Obj:
    """How a step names one of a world's objects."""
    kind, name = identity(obj)
    namespace = obj["metadata"].get("namespace")
    named = {kind.lower(): name} if kind in ("Pod", "Node", "Namespace") else {"kind": kind, "name": name}
    return named | ({"namespace": namespace} if namespace else {})


@dataclass(frozen=True)
class World:
    """Its objects are manifests, whose namespace is an alias. A step on what is absent raises KeyError."""

    objects: dict[tuple[str, str], Obj] = field(default_factory=dict)

    def get(self, kind: str, name: str | None) -> Obj:
        return self.objects.get((kind, name or ""), {})

    def all(self, *kinds: str) -> list[Obj]:
        return [obj for (kind, _), obj in self.objects.items() if kind in kinds]

    @cached_property
    def nodes(self) -> list[Obj]:
        return self.all("Node")

    @cached_property
    def placed(self) -> list[Obj]:
        """The pods that have a node and have not finished."""
        return [pod for pod in self.all("Pod") if node_of(pod) and not is_finished(pod)]

    def namespace_labels(self, pod: Obj) -> dict[str, str]:
        namespace = self.get("Namespace", pod["metadata"].get("namespace"))
        return labels_of(namespace) if namespace else {}

    def after(self, steps: Iterable[Step]) -> "World":
        objects = dict(self.objects)
        for step in steps:
            ((verb, body),) = step.items()
            key = identity(body)
            if verb == "create" and key in objects:
                raise KeyError(key)
            obj = _manifest(body) if verb == "create" else _changed(objects[key], verb, body)
            if obj is None:
                del objects[key]
            else:
                objects[key] = obj
        return World(objects)

    def with_pod_on(self, pod: Obj, node: str | None) -> "World":
        """With no node, the pod is taken away."""
        others = {key: obj for key, obj in self.objects.items() if key != identity(pod)}
        return World(
            others | ({identity(pod): merge_patch(pod, {"spec": {"nodeName": node}})} if node else {})
        )


def lingers(pod: Obj) -> bool:
    """Whether it stays, as terminating, after an ordinary deletion."""
    return is_off(pod) or bool(dig(pod, "metadata", "finalizers"))


def _manifest(body: Obj) -> Obj:
    if "kind" in body:
        return body
    if "node" in body:
        return NodeForm.model_validate(body).manifest({})
    if "pod" not in body:
        return NamespaceForm.model_validate(body).manifest(body["namespace"])
    form = PodForm.model_validate(body)
    own = {"metadata": {"namespace": form.namespace}, "spec": {"priority": form.priority}}
    pod: Obj = merge_patch(merge_patch(form.with_containers(form.manifest()), form.merge), own)
    return pod


def _changed(obj: Obj, verb: str, body: Obj) -> Obj | None:
    if verb == "patch":
        patched: Obj = merge_patch(obj, body["merge"])
        return None if is_terminating(patched) and not lingers(patched) else patched
    if obj["kind"] == "Pod" and (
        dig(obj, "metadata", "finalizers") or (is_off(obj) and body.get("grace") != 0)
    ):
        return {**obj, "metadata": {**obj["metadata"], "deletionTimestamp": "now"}}
    return None
