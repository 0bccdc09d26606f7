"""The shorthands for slices of devices, device classes and claims. They give resource.k8s.io/v1 manifests."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from pytest_schedtest.files.scalars import ObjectName, OneOrMore, Quantity, Text
from pytest_schedtest.files.validation import KeyProblemError, Model, file_key
from pytest_schedtest.harness.model.templates import new_manifest
from pytest_schedtest.kube.devices import CLAIM_TEMPLATES, DEVICE_CLASSES, RESOURCE_CLAIMS, RESOURCE_SLICES
from pytest_schedtest.kube.objects import Obj, merge_patch

DRIVER = "gpu.sched.test"
"""The name of the default driver, and of the class that selects its devices."""

_MOST_PER_SLICE = 128
_ATTRIBUTE_TYPES = {bool: "bool", int: "int", str: "string"}


def _typed(value: Any) -> Obj:
    if isinstance(value, dict):
        return value
    for kind, name in _ATTRIBUTE_TYPES.items():
        if isinstance(value, kind):
            return {name: value}
    raise ValueError(f"{value!r} is no attribute; write a text, a whole number, true, or {{version: 1.2.3}}")


class DeviceForm(Model):
    """One device. Those without a name are called d0, d1 and so on, by their position."""

    name: Text = ""
    attributes: dict[str, Annotated[Obj, PlainValidator(_typed, json_schema_input_type=Any)]] = Field(
        default_factory=dict
    )
    """Texts, whole numbers, booleans, or versions like {version: 1.2.3}."""
    capacity: dict[str, Quantity] = Field(default_factory=dict)
    merge: dict[str, Any] = Field(default_factory=dict)
    """A merge patch over the device, as resource.k8s.io/v1 writes it."""

    def entry(self, index: int) -> Any:
        capacity = {name: {"value": amount} for name, amount in self.capacity.items()}
        own = {"name": self.name or f"d{index}", "attributes": self.attributes, "capacity": capacity}
        return merge_patch(_without_empty(own), self.merge)


def _devices(value: Any) -> Any:
    if isinstance(value, bool) or not isinstance(value, int):
        return [value] if isinstance(value, dict) else value
    if not 0 <= value <= _MOST_PER_SLICE:
        raise ValueError(
            f"a slice holds 0 to {_MOST_PER_SLICE} devices; put the rest in another {{slice: NAME}}"
        )
    return [{}] * value


Devices = Annotated[
    list[DeviceForm], BeforeValidator(_devices, json_schema_input_type=int | DeviceForm | list[DeviceForm])
]


class SliceForm(Model):
    """The shorthand for a ResourceSlice. It replaces a slice of the same name, as a driver would."""

    name: ObjectName = Field(alias="slice")
    devices: Devices = Field(default_factory=list)
    """A number of devices, or a list of them."""
    node_name: Text = ""
    """The node that has the devices. With neither this nor nodeSelector, every node can reach them."""
    node_selector: dict[str, Text] = Field(default_factory=dict)
    """The labels of the nodes that can reach the devices."""
    driver: Text = DRIVER
    pool: Text = ""
    """The pool's name. The default is the slice's."""
    generation: int = 1
    slices: int = 1
    """How many slices the pool has in this generation."""
    merge: dict[str, Any] = Field(default_factory=dict)
    """A merge patch over the whole object."""

    def manifest(self) -> Any:
        terms = [
            {"key": key, "operator": "In", "values": [value]} for key, value in self.node_selector.items()
        ]
        where = {
            "nodeName": self.node_name,
            "nodeSelector": terms and {"nodeSelectorTerms": [{"matchExpressions": terms}]},
        }
        spec = {
            "driver": self.driver,
            "pool": {
                "name": self.pool or self.name,
                "generation": self.generation,
                "resourceSliceCount": self.slices,
            },
            "devices": [device.entry(index) for index, device in enumerate(self.devices)],
            **(_without_empty(where) or {"allNodes": True}),
        }
        return merge_patch(new_manifest(RESOURCE_SLICES, self.name, spec=spec), self.merge)


class DeviceClassForm(Model):
    """The shorthand for a DeviceClass. It replaces a class of the same name."""

    name: ObjectName = Field(alias="deviceClass")
    driver: Text = DRIVER
    """The driver whose devices it selects."""
    selector: OneOrMore[Text] = Field(default_factory=list)
    """CEL expressions that narrow the choice."""
    spec: dict[str, Any] = Field(default_factory=dict)
    """Fields to merge into the class's spec."""

    def manifest(self) -> Obj:
        selectors = _selectors([f'device.driver == "{self.driver}"', *self.selector])
        return new_manifest(DEVICE_CLASSES, self.name, spec=_extended({"selectors": selectors}, self.spec))


def _amount(value: Any) -> Any:
    if value == "All" or (isinstance(value, int) and not isinstance(value, bool) and value > 0):
        return value
    raise ValueError(f"{value!r} is no count of devices; write a whole number from 1, or All")


def _count(value: Any) -> Any:
    return {"count": value} if isinstance(value, int | str) else value


class SubrequestForm(Model):
    """A request for devices, which may also be written as its count."""

    name: Text = ""
    count: Annotated[int | str, PlainValidator(_amount, json_schema_input_type=int | Literal["All"])] = 1
    class_: Text = DRIVER
    """The device class. The default one is created when it is first needed."""
    selector: OneOrMore[Text] = Field(default_factory=list)
    """CEL expressions that each device must satisfy."""
    merge: dict[str, Any] = Field(default_factory=dict)
    """More fields of the request, such as adminAccess or tolerations."""

    def fields(self) -> Any:
        amount = {"allocationMode": "All"} if self.count == "All" else {"count": self.count}
        own = {"deviceClassName": self.class_, "selectors": _selectors(self.selector), **amount}
        return merge_patch(_without_empty(own), self.merge)


class RequestForm(SubrequestForm):
    """A request for devices, or a prioritized list of them. Those without a name are called r0, r1, ..."""

    first_available: list[Annotated[SubrequestForm, BeforeValidator(_count)]] = Field(default_factory=list)
    """The alternatives, best first. Those without a name are called s0, s1 and so on."""

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if "first_available" in self.model_fields_set and not self.first_available:
            raise KeyProblemError("firstAvailable", "the list is empty; give it an entry, or remove it")
        if self.first_available and (beside := sorted(self.model_fields_set - {"name", "first_available"})):
            key = file_key(beside[0])
            raise KeyProblemError(
                key, f"{key!r} has no effect beside 'firstAvailable'; move it into each entry"
            )
        return self

    def entry(self, index: int) -> Obj:
        options = [
            {"name": one.name or f"s{n}", **one.fields()} for n, one in enumerate(self.first_available)
        ]
        body = {"firstAvailable": options} if options else {"exactly": self.fields()}
        return {"name": self.name or f"r{index}", **body}


class OwnClaimForm(Model):
    """A claim that is made for one pod. It may also be written as a number of devices."""

    requests: OneOrMore[Annotated[RequestForm, BeforeValidator(_count)]] = Field(
        default_factory=lambda: [RequestForm()]
    )
    """By default, one request for one device."""
    match_attribute: OneOrMore[Text] = Field(default_factory=list)
    """Attributes in which all the claim's devices must agree. The default domain is gpu.sched.test."""
    template: bool = False
    """Make a ResourceClaimTemplate instead."""
    spec: dict[str, Any] = Field(default_factory=dict)
    """Fields to merge into the claim's spec.devices, such as constraints or config."""

    @property
    def uses_default_class(self) -> bool:
        return any(one.class_ == DRIVER for r in self.requests for one in r.first_available or [r])

    def manifest_named(self, name: str) -> Obj:
        qualified = (one if "/" in one else f"{DRIVER}/{one}" for one in self.match_attribute)
        devices = {
            "requests": [request.entry(index) for index, request in enumerate(self.requests)],
            "constraints": [{"matchAttribute": one} for one in qualified],
        }
        spec = {"devices": _extended(_without_empty(devices), self.spec)}
        if self.template:
            return new_manifest(CLAIM_TEMPLATES, name, spec={"spec": spec})
        return new_manifest(RESOURCE_CLAIMS, name, spec=spec)


class ClaimForm(OwnClaimForm):
    """The shorthand for a ResourceClaim, which pods can name."""

    name: ObjectName = Field(alias="claim")
    namespace: Text | None = None
    merge: dict[str, Any] = Field(default_factory=dict)
    """A merge patch over the whole object. Its status is written too."""

    def manifest(self) -> Any:
        return merge_patch(self.manifest_named(self.name), self.merge)


class ClaimUse(OwnClaimForm):
    """A pod's claim: one that is made for it, or the name of one that exists or will exist."""

    claim: ObjectName | None = None
    """The name of a claim, or with `template` of a template, that another step creates."""

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.claim and (beside := sorted(self.model_fields_set - {"claim", "template"})):
            key = file_key(beside[0])
            raise KeyProblemError(
                key, f"'claim' names another step's claim, so {key!r} has no effect; keep one"
            )
        return self


def _claim_use(value: Any) -> Any:
    if isinstance(value, str) and (value.isdecimal() or value.lower() == "all"):
        raise ValueError(f"{value!r} would be a claim's name; write a bare number, or {{requests: All}}")
    if isinstance(value, dict) and (misplaced := sorted({"count", "class", "selector"} & set(value))):
        raise KeyProblemError(
            misplaced[0], f"{misplaced[0]!r} is a key of a request; put it under 'requests'"
        )
    if isinstance(value, str):
        return {"claim": value}
    return {"requests": value} if isinstance(value, int) else value


Claims = OneOrMore[
    Annotated[ClaimUse, BeforeValidator(_claim_use, json_schema_input_type=int | str | ClaimUse)]
]


def _selectors(expressions: list[str]) -> list[Obj]:
    return [{"cel": {"expression": expression}} for expression in expressions]


def _without_empty(fields: Obj) -> Obj:
    return {name: value for name, value in fields.items() if value}


def _extended(own: dict[str, list[Obj]], more: Obj) -> Obj:
    """Returns both mappings together. A list in `more` adds to the one that the shorthand has made."""
    return own | {k: [*own.get(k, ()), *v] if isinstance(v, list) else v for k, v in more.items()}
