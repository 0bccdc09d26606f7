"""Request filters: the keys with which conditions and faults select the components' API requests."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from pytest_schedtest.files.scalars import OneOrMore, Text
from pytest_schedtest.files.validation import Model, one_of
from pytest_schedtest.files.variables import Unknown
from pytest_schedtest.proxy.faults.patterns import Pattern
from pytest_schedtest.proxy.transport.calls import VERBS

_SHORTHANDS = {
    "bind": {"verb": "create", "resource": "pods", "subresource": "binding"},
    "evict": {"verb": "create", "resource": "pods", "subresource": "eviction"},
}


def _verb(verb: str) -> str:
    if verb in _SHORTHANDS:
        raise ValueError(f"{verb!r} can't be in a list of verbs; give it a condition or a fault of its own")
    return str(one_of(verb, {*VERBS, *_SHORTHANDS}, "verb"))


Verb = Annotated[Text, AfterValidator(_verb)]
Status = Annotated[int, Field(ge=100, le=599)]


def _lower_case(resource: str) -> str:
    if not isinstance(resource, Unknown) and resource != resource.lower():
        raise ValueError(f"{resource!r} is a kind; write the resource as URLs do, like 'pods'")
    return resource


def _path(path: str) -> str:
    if not isinstance(path, Unknown) and (not path.startswith("/") or "?" in path or not path.strip("/")):
        raise ValueError(f"{path!r} is not a path; write it like /version, with no query")
    return path


ResourceName = Annotated[Text, AfterValidator(_lower_case)]


class RequestFilter(Model):
    """Selects API requests. A key that is left out matches anything, but `create pods` is not a bind."""

    verb: OneOrMore[Verb] = Field(default_factory=list)
    resource: ResourceName = ""
    subresource: Text | None = None
    name: Text = ""
    namespace: Text | None = None
    path: Annotated[Text, AfterValidator(_path)] = ""
    by: Text = ""
    """The name or role of the component that sent the request."""
    status: OneOrMore[Status] = Field(default_factory=list)
    """The HTTP status that the component was given."""

    @property
    def is_bind(self) -> bool:
        return self.subresource == "binding"

    def pattern(
        self, *, pod: str | None, namespace: str | None, real_name: Callable[[str | None], str], by: list[str]
    ) -> Pattern:
        """Converts this filter, and the `pod` and `namespace` beside it, to the proxy's Pattern."""
        resource, subresource = self.resource or ("pods" if pod else ""), self.subresource
        if subresource is None and resource == "pods" and self.verb == ["create"]:
            subresource = ""
        namespace = self.namespace or namespace
        return Pattern(
            verbs=tuple(self.verb),
            resource=resource,
            subresource=subresource,
            name=pod or self.name,
            namespace=real_name(namespace) if namespace or pod else "",
            by=tuple(by),
            path=self.path,
            statuses=tuple(self.status),
        )

    def describe(self, pod: str | None, *, plural: bool) -> str:
        short = {"binding": "bind", "eviction": "eviction"}.get(self.subresource or "")
        path = "/".join(filter(None, [self.resource, self.subresource])) or self.path
        words = [short] if short else [" or ".join(self.verb), path]
        words.append("requests" if plural else "request")
        words.append(f"for pod {pod}" if pod else self.name and f"for {self.name}")
        words.append(self.by and f"by {self.by}")
        words.append(f"answered {' or '.join(map(str, self.status))}" if self.status else "")
        return " ".join(filter(None, words))


def _spelled_out(value: Any) -> Any:
    if isinstance(value, str):
        return _SHORTHANDS[one_of(value, _SHORTHANDS, "request")]
    if isinstance(value, dict) and isinstance(value.get("verb"), str) and value["verb"] in _SHORTHANDS:
        return {**value, **_SHORTHANDS[value["verb"]]}
    if isinstance(value, dict) and isinstance(path := value.get("resource"), str):
        # The history records a request to the older `bindings` resource as a bind like any other.
        resource, slash, subresource = ("pods/binding" if path == "bindings" else path).partition("/")
        if slash:
            return {**value, "resource": resource, "subresource": subresource}
    return value


Requests = Annotated[RequestFilter, BeforeValidator(_spelled_out)]
