"""The fields that each kind of object has, from the API server or from the official Python client."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import ApiError
from pytest_schedtest.kube.objects import Obj, dig
from pytest_schedtest.kube.resources import DEFINITIONS, LEASES, Resource

_SCALARS = ("string", "integer", "number", "boolean")
_METADATA = {"$ref": "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta"}
_COMMON_FIELDS = {"apiVersion": {"type": "string"}, "kind": {"type": "string"}, "metadata": _METADATA}


@dataclass(frozen=True)
class Schema:
    """The OpenAPI schema of one value. `look_up` returns the definition that a `$ref` names."""

    definition: Obj
    look_up: Callable[[str], Obj]

    @property
    def is_list(self) -> bool:
        return self.definition.get("type") == "array"

    @property
    def is_mapping(self) -> bool:
        return self.definition.get("type") == "object"

    @property
    def is_scalar(self) -> bool:
        return self.definition.get("type") in _SCALARS

    @property
    def field_names(self) -> list[str]:
        return list(self.definition.get("properties") or ())

    @property
    def choices(self) -> list[Any]:
        """The values that an enumeration allows. Empty if the value is not an enumeration."""
        return list(self.definition.get("enum") or ())

    def item(self) -> "Schema":
        return self._child(self.definition.get("items"))

    def field(self, name: str) -> "Schema | None":
        """Returns the schema of a field, or None if no such field can exist."""
        properties = self.definition.get("properties") or {}
        if name in properties:
            return self._child(properties[name])
        takes_any = ("x-kubernetes-preserve-unknown-fields", "x-kubernetes-embedded-resource")
        if properties and not any(map(self.definition.get, takes_any)):
            return None
        return self._child(self.definition.get("additionalProperties"))

    def _child(self, definition: Any) -> "Schema":
        if not isinstance(definition, dict):
            return Schema({}, self.look_up)
        # The API server wraps a reference in `allOf` so that it can give the field a description.
        reference = definition.get("$ref") or dig((definition.get("allOf") or [{}])[0], "$ref")
        return Schema(self.look_up(reference.rpartition("/")[2]) if reference else definition, self.look_up)


ANY = Schema({}, lambda _: {})
"""The schema of an object about which nothing is known. It allows every field."""


class ServerSchemas:
    """Reads schemas from an API server. Each OpenAPI document is fetched once, when it is first needed."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._documents: dict[str, Obj] = {}

    async def of(self, resource: Resource) -> Schema:
        # OpenAPI documents lag behind a changed CustomResourceDefinition, so the definition is read instead.
        if "." in resource.group and (custom := await self._custom(resource)):
            return custom
        definitions = await self._definitions(resource)
        wanted = {"group": resource.group, "version": resource.version, "kind": resource.kind}
        for definition in definitions.values():
            if wanted in definition.get("x-kubernetes-group-version-kind", ()):
                return Schema(definition, lambda name: definitions.get(name, {}))
        return ANY

    async def _custom(self, resource: Resource) -> Schema | None:
        try:
            crd = await self._client.get(DEFINITIONS, ("", f"{resource.plural}.{resource.group}"))
        except ApiError:
            return None
        versions = {version["name"]: version for version in crd["spec"]["versions"]}
        root = dig(versions, resource.version, "schema", "openAPIV3Schema") or {}
        definitions = await self._definitions(LEASES)  # This is the smallest document that has ObjectMeta.
        properties = root.get("properties", {}) | _COMMON_FIELDS
        return Schema(root | {"properties": properties}, lambda name: definitions.get(name, {}))

    async def _definitions(self, resource: Resource) -> Obj:
        path = f"/openapi/v3/{'apis' if resource.group else 'api'}/{resource.api_version}"
        if path not in self._documents:
            try:
                document = await self._client.call("GET", path)
            except ApiError:
                return {}  # An aggregated API need not publish a schema.
            self._documents[path] = dig(document, "components", "schemas") or {}
        return self._documents[path]


def client_schema(kind: str, api_version: str = "") -> Schema:
    """Returns the schema of a built-in kind in the release that the `kubernetes` package was made for."""
    group, _, version = api_version.rpartition("/")
    if "." in group and not group.endswith(".k8s.io"):
        return ANY
    prefix = {"": "Core", "events.k8s.io": "Events"}.get(group, "") if kind == "Event" else ""
    return Schema(_client_definition(f"{prefix}{(version or 'v1').capitalize()}{kind}"), _client_definition)


def _client_definition(class_name: str) -> Obj:
    from kubernetes import client  # noqa: PLC0415 - it is slow to load, and the built-in suites don't need it

    model = getattr(client, class_name, None)
    if model is None or not hasattr(model, "attribute_map"):
        return {}
    properties = {key: _client_type(model.openapi_types[name]) for name, key in model.attribute_map.items()}
    return {"type": "object", "properties": properties}


def _client_type(annotation: str) -> Obj:
    """Converts a type as the client writes it, such as `List[V1Container]` or `dict(str, str)`."""
    if found := re.fullmatch(r"list\[(.*)\]", annotation, re.IGNORECASE):
        return {"type": "array", "items": _client_type(found[1])}
    if found := re.fullmatch(r"dict[\[(]str, (.*)[\])]", annotation, re.IGNORECASE):
        return {"type": "object", "additionalProperties": _client_type(found[1])}
    if annotation in ("str", "int", "float", "bool", "datetime"):
        return {"type": "string"}
    return {} if annotation == "object" else {"$ref": annotation}
