"""A local cluster that restores the API server's default roles is the same as one that waits for them."""

import asyncio
import json

import pytest

from pytest_schedtest.cluster.api_settings import ApiSettings
from pytest_schedtest.cluster.binaries import find_binaries
from pytest_schedtest.cluster.choice import Choice, prepare_cluster
from pytest_schedtest.cluster.default_objects import defaults_file
from pytest_schedtest.cluster.local import LocalCluster
from pytest_schedtest.files.dumps import without_server_fields
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.resources import (
    CLUSTER_BINDINGS,
    CLUSTER_ROLES,
    PRIORITY_CLASSES,
    ROLE_BINDINGS,
    ROLES,
)


@pytest.fixture
def bin_dir(tmp_path):
    for name in ("etcd", "kube-apiserver"):
        (tmp_path / name).symlink_to(find_binaries(None, None) / name)
    return tmp_path


async def defaults_at_start_and_later(bin_dir):
    async def read():
        async with Client(cluster.endpoint) as client:
            resources = (PRIORITY_CLASSES, CLUSTER_ROLES, CLUSTER_BINDINGS, ROLES, ROLE_BINDINGS)
            return [obj for resource in resources for obj in (await client.read_all(resource))[0]]

    cluster = LocalCluster(bin_dir, restores_defaults=True)
    await cluster.start()
    try:
        at_start = await read()
        await cluster.finish_starting()
        return at_start, await read()
    finally:
        await cluster.stop()


def test_restored_objects_are_the_servers_own(bin_dir):
    """An unfinished file is replaced. With the new one, the API server finds nothing to add or to change."""
    file = defaults_file(bin_dir, ApiSettings())
    file.write_text('[[{"metadata": {"name": "half')
    waited_for, _ = asyncio.run(defaults_at_start_and_later(bin_dir))
    assert sum(map(len, json.loads(file.read_text()))) == len(waited_for) > 100
    saved_at = file.stat().st_mtime_ns

    restored, later = asyncio.run(defaults_at_start_and_later(bin_dir))
    assert list(map(without_server_fields, restored)) == list(map(without_server_fields, waited_for))
    assert later == restored
    assert file.stat().st_mtime_ns == saved_at


def test_other_settings_have_their_own_file(bin_dir):
    """A feature gate can add a permission to a default role."""
    gated = ApiSettings({"DRADeviceTaints": True})
    assert defaults_file(bin_dir, gated) != defaults_file(bin_dir, ApiSettings())


def test_nothing_is_saved_beside_a_users_binaries(bin_dir):
    async def start_and_stop(cluster):
        await cluster.start()
        await cluster.stop()

    asyncio.run(start_and_stop(prepare_cluster(Choice(bin_dir=bin_dir), bin_dir)()))
    assert sorted(path.name for path in bin_dir.iterdir()) == ["etcd", "kube-apiserver"]
