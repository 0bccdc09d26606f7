"""References: the keys with which conditions and steps select objects by name or by label."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from pydantic import model_validator

from pytest_schedtest.files.scalars import ObjectName, Text
from pytest_schedtest.files.validation import KeyProblemError, Model
from pytest_schedtest.harness.model.formatting import one_line
from pytest_schedtest.harness.model.templates import GANG_DRIVER_PREFIX
from pytest_schedtest.kube.objects import Key, Obj, key_of, labels_of
from pytest_schedtest.kube.resources import NAMESPACES, Resource
from pytest_schedtest.kube.selectors import has_labels

FORMS = "{pod: NAME}, {node: NAME}, {pods: {LABELS}}, {kind: K, name: NAME} or {kind: K, labels: {LABELS}}"


class Reference(Model):
    """Names one object, or selects objects by their labels. `{namespace: ALIAS}` alone is that namespace."""

    pod: ObjectName | None = None
    """A pod's name."""
    node: ObjectName | None = None
    """A node's name."""
    pods: dict[str, Text] | None = None
    """The pods that have these labels."""
    kind: Text | None = None
    """The kind of the objects, like Deployment. Use it with name or labels."""
    api_version: Text = ""
    name: Text | None = None
    labels: dict[str, Text] | None = None
    namespace: Text | None = None
    """The objects' namespace, as an alias or a real name. The default is the scenario's own."""

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        forms = [key for key in ("pod", "node", "pods", "kind") if getattr(self, key) is not None]
        if len(forms) > 1:
            remedy = "use 'boundTo' for a pod's node" if forms == ["pod", "node"] else "keep one"
            raise KeyProblemError(forms[1], f"{forms[0]!r} and {forms[1]!r} both name objects; {remedy}")
        for key in ("name", "labels"):
            if getattr(self, key) is not None and self.kind is None:
                raise KeyProblemError(key, f"{key!r} goes with 'kind'; name objects as {FORMS}")
        if self.name is not None and self.labels is not None:
            raise KeyProblemError("labels", "give 'name' or 'labels', not both")
        if not forms and self.namespace is None and self.needs_objects():
            raise ValueError(f"no object is named; add one of {FORMS}")
        return self

    def needs_objects(self) -> bool:
        return True

    @property
    def kind_name(self) -> str:
        if self.pod is not None or self.pods is not None:
            return "Pod"
        return self.kind or ("Node" if self.node is not None else "Namespace")

    @property
    def object_name(self) -> str | None:
        """The name of the one object, or None if objects are selected by their labels."""
        if self.kind is None and self.kind_name == "Namespace":
            return self.namespace
        return self.pod or self.node or self.name

    @property
    def selector(self) -> dict[str, str]:
        return self.pods or self.labels or {}

    def subject(self, *, plural: bool = True) -> str:
        kind = self.kind or self.kind_name.lower()
        where = f" in {self.namespace}" if self.namespace and self.kind_name != "Namespace" else ""
        if self.object_name is not None:
            return f"{kind} {self.object_name}{where}"
        noun = ("pod" if self.kind_name == "Pod" else f"{kind} object") + ("s" if plural else "")
        return f"{noun} labelled {one_line(self.selector)}{where}" if self.selector else f"{noun}{where}"


@dataclass(frozen=True)
class Selection:
    """A reference that is resolved to an API resource and a real namespace, and so can select objects."""

    reference: Reference
    resource: Resource
    real_namespace: Callable[[str | None], str]

    @property
    def namespace(self) -> str:
        return self.real_namespace(self.reference.namespace) if self.resource.namespaced else ""

    @property
    def key(self) -> Key | None:
        name = self.reference.object_name
        if name is None:
            return None
        return self.namespace, self.real_namespace(name) if self.resource == NAMESPACES else name

    def selects(self, obj: Obj) -> bool:
        if key := self.key:
            return key == key_of(obj)
        namespace, name = key_of(obj)
        is_in_reach = namespace == self.namespace and not name.startswith(GANG_DRIVER_PREFIX)
        return is_in_reach and has_labels(self.reference.selector, labels_of(obj))

    def among(self, objects: dict[Key, Obj]) -> list[Obj]:
        if key := self.key:
            return [objects[key]] if key in objects else []
        return sorted(filter(self.selects, objects.values()), key=key_of)
