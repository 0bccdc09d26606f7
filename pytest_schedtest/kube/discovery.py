"""Finds the API resource for a kind or a plural name, through the discovery API."""

import asyncio
from collections.abc import Callable

from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.resources import Resource

_AGGREGATED = ",".join(
    f"application/json;g=apidiscovery.k8s.io;v={version};as=APIGroupDiscoveryList"
    for version in ("v2", "v2beta1")
)
"""Asks for every group's resources in one reply. Kubernetes 1.29 serves only the second version."""


class Discovery:
    """Caches the API server's list of resources, and reads the list again when a look-up finds nothing."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self.resources: list[Resource] = []
        """The served resources: the core group first, and each group's preferred version first."""

    async def by_kind(self, kind: str, api_version: str = "") -> Resource | None:
        return await self._find(lambda r: r.kind == kind and api_version in ("", r.api_version))

    async def by_plural(self, plural: str, group: str | None = None) -> Resource | None:
        return await self._find(lambda r: r.plural == plural and group in (None, r.group))

    def forget(self, group: str, plural: str) -> None:
        """Drops a resource whose CustomResourceDefinition was deleted."""
        self.resources = [r for r in self.resources if r.id != (group, plural)]

    async def refresh(self) -> None:
        replies = await asyncio.gather(
            *(self._client.call("GET", path, accept=_AGGREGATED) for path in ("/api", "/apis"))
        )
        self.resources = [
            _resource(group["metadata"].get("name", ""), version["version"], entry)
            for reply in replies
            for group in reply["items"]
            for version in group.get("versions", ())
            if version.get("freshness") != "Stale"  # An aggregated API that is down is stale.
            for entry in version.get("resources", ())
            if entry.get("verbs")  # An entry without verbs has only subresources.
        ]

    async def _find(self, wanted: Callable[[Resource], bool]) -> Resource | None:
        if not any(map(wanted, self.resources)):
            await self.refresh()
        return next(filter(wanted, self.resources), None)


def _resource(group: str, version: str, entry: Obj) -> Resource:
    return Resource(
        group,
        version,
        entry["resource"],
        entry["responseKind"]["kind"],
        entry["scope"] == "Namespaced",
        frozenset(one["subresource"] for one in entry.get("subresources", ())),
        frozenset(entry["verbs"]),
    )
