"""Patterns that select requests."""

from dataclasses import dataclass

from pytest_schedtest.proxy.transport.calls import Call


def is_resource(name: str, call: Call) -> bool:
    """Returns whether a name like `pods` or `deployments.apps` is the resource of the call."""
    return name in (call.resource, f"{call.resource}.{call.group}")


@dataclass(frozen=True, kw_only=True)
class Pattern:
    """Selects requests by their attributes. An empty field matches anything."""

    verbs: tuple[str, ...] = ()
    resource: str = ""
    subresource: str | None = None
    """The subresource to match. None matches any, and "" matches only requests without a subresource."""
    name: str = ""
    namespace: str = ""
    by: tuple[str, ...] = ()
    statuses: tuple[int, ...] = ()
    path: str = ""

    def matches(self, call: Call) -> bool:
        return (
            (not self.verbs or call.verb in self.verbs or (call.streamed and "list" in self.verbs))
            and (not self.resource or is_resource(self.resource, call))
            and self.subresource in (None, call.subresource)
            and self.name in ("", call.name)
            and self.namespace in ("", call.namespace)
            and self.path.rstrip("/") in ("", call.path.rstrip("/"))
            and (not self.by or call.by in self.by)
            and (not self.statuses or call.status in self.statuses)
        )
