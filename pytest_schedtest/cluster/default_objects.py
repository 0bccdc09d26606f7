"""Saves the roles and priority classes that kube-apiserver creates at its start, and restores them sooner.

The API server waits for a second before it creates them, and then does so one at a time. They depend only on
the program and its settings.
"""

import asyncio
import hashlib
from contextlib import suppress
from pathlib import Path

import orjson

from pytest_schedtest.cluster.api_settings import ApiSettings
from pytest_schedtest.files.dumps import without_server_fields
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.errors import ConflictError, KubeError
from pytest_schedtest.kube.limits import RateLimit
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.resources import (
    CLUSTER_BINDINGS,
    CLUSTER_ROLES,
    PRIORITY_CLASSES,
    ROLE_BINDINGS,
    ROLES,
    Resource,
)

_RESOURCES = (PRIORITY_CLASSES, CLUSTER_ROLES, CLUSTER_BINDINGS, ROLES, ROLE_BINDINGS)
_PARALLEL_WRITES = 8


def defaults_file(bin_dir: Path, settings: ApiSettings) -> Path:
    return bin_dir / f"defaults-{hashlib.sha256(str(settings).encode()).hexdigest()[:16]}.json"


async def save_defaults(endpoint: Endpoint, file: Path) -> None:
    """Saves the objects of a cluster that is ready and unused. A failure only slows the next start."""
    with suppress(KubeError, OSError):
        async with Client(endpoint) as client:
            lists = [(await client.read_all(resource))[0] for resource in _RESOURCES]
        saved = orjson.dumps([list(map(without_server_fields, items)) for items in lists])
        await asyncio.to_thread(file.write_bytes, saved)


async def restore_defaults(endpoint: Endpoint, file: Path) -> bool:
    """Creates the saved objects. Returns False if the file is missing or unfinished, or a write fails."""

    async def create(resource: Resource, obj: Obj) -> None:
        with suppress(ConflictError):  # The API server has come first.
            await client.create(resource, obj)

    try:
        saved = zip(_RESOURCES, orjson.loads(await asyncio.to_thread(file.read_bytes)), strict=True)
        wanted = [(resource, obj) for resource, items in saved for obj in items]
    except (OSError, ValueError):
        return False
    async with Client(endpoint, limit=RateLimit(parallel=_PARALLEL_WRITES)) as client:
        return not any(await asyncio.gather(*(create(*one) for one in wanted), return_exceptions=True))
