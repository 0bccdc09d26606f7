"""Finds the API resource for a kind or a plural name, through the discovery API."""

import asyncio
from collections.abc import Callable

from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import ApiError
from pytest_schedtest.kube.resources import Resource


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
        versions = [("", "v1")]
        for group in (await self._client.call("GET", "/apis"))["groups"]:
            names = [group["preferredVersion"]["version"], *(v["version"] for v in group["versions"])]
            versions += [(group["name"], name) for name in dict.fromkeys(names)]
        found = await asyncio.gather(*(self._read(*version) for version in versions))
        self.resources = [resource for resources in found for resource in resources]

    async def _find(self, wanted: Callable[[Resource], bool]) -> Resource | None:
        if not any(map(wanted, self.resources)):
            await self.refresh()
        return next(filter(wanted, self.resources), None)

    async def _read(self, group: str, version: str) -> list[Resource]:
        try:
            listing = await self._client.call("GET", f"/apis/{group}/{version}" if group else "/api/v1")
        except ApiError:
            return []  # An aggregated API that is down, or a group that was just removed.
        names = [entry["name"].partition("/") for entry in listing["resources"]]
        return [
            Resource(
                group,
                version,
                entry["name"],
                entry["kind"],
                entry["namespaced"],
                frozenset(sub for plural, _, sub in names if sub and plural == entry["name"]),
                frozenset(entry["verbs"]),
            )
            for entry in listing["resources"]
            if "/" not in entry["name"]
        ]
