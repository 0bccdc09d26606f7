"""Saves the roles and priority classes that kube-apiserver creates at its start, and restores them sooner.

The API server waits for a second before it creates them, and then does so one at a time.
"""

import asyncio
from contextlib import suppress
from pathlib import Path

import orjson

from pytest_schedtest.cluster.base import Cluster
from pytest_schedtest.files.dumps import without_server_fields
from pytest_schedtest.harness.environment.concurrency import run_concurrently
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import ConflictError, KubeError
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.resources import (
    CLUSTER_BINDINGS,
    CLUSTER_ROLES,
    PRIORITY_CLASSES,
    ROLE_BINDINGS,
    ROLES,
    Resource,
)

RESOURCES = (PRIORITY_CLASSES, CLUSTER_ROLES, CLUSTER_BINDINGS, ROLES, ROLE_BINDINGS)


async def provide_default_objects(backend: Cluster, client: Client) -> None:
    """Returns when a new cluster has them. If no saved copy works, it waits for them, and saves one."""
    if (file := backend.defaults_file) and not await _restore(client, file):
        await backend.finish_starting()
        with suppress(KubeError, OSError):  # A failure only slows the next start.
            lists = [(await client.read_all(resource))[0] for resource in RESOURCES]
            saved = orjson.dumps([list(map(without_server_fields, items)) for items in lists])
            await asyncio.to_thread(file.write_bytes, saved)


async def _restore(client: Client, file: Path) -> bool:
    async def create(resource: Resource, obj: Obj) -> None:
        with suppress(ConflictError):  # The API server has come first.
            await client.create(resource, obj)

    try:
        saved = zip(RESOURCES, orjson.loads(await asyncio.to_thread(file.read_bytes)), strict=True)
        await run_concurrently(create(resource, obj) for resource, items in saved for obj in items)
    except (KubeError, OSError, ValueError):  # Another process may still be writing the file.
        return False
    return True
