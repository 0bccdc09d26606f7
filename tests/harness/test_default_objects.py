"""A local cluster that restores the API server's default roles is the same as one that waits for them."""

import asyncio
import json

import pytest

from pytest_schedtest.cluster.api_settings import ApiSettings
from pytest_schedtest.cluster.binaries import find_binaries
from pytest_schedtest.cluster.choice import Choice, prepare_cluster
from pytest_schedtest.cluster.local import LocalCluster
from pytest_schedtest.files.dumps import without_server_fields
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.environment.default_objects import RESOURCES
from pytest_schedtest.harness.model.stopwatch import Stopwatch


@pytest.fixture
def bin_dir(tmp_path):
    for name in ("etcd", "kube-apiserver"):
        (tmp_path / name).symlink_to(find_binaries(None, None) / name)
    return tmp_path


def defaults_at_start_and_later(backend):
    async def run():
        async def read():
            return [obj for resource in RESOURCES for obj in (await cluster.client.read_all(resource))[0]]

        cluster = await ClusterContext.open(backend, 1, Stopwatch())
        try:
            at_start = await read()
            await backend.finish_starting()
            return at_start, await read()
        finally:
            await cluster.close()

    return asyncio.run(run())


def test_restored_objects_are_the_servers_own(bin_dir):
    """The API server finds nothing to add to them, or to change."""
    waited_for, _ = defaults_at_start_and_later(LocalCluster(bin_dir, is_cached=True))
    [file] = bin_dir.glob("*.json")
    saved_at = file.stat().st_mtime_ns
    assert sum(map(len, json.loads(file.read_text()))) == len(waited_for) > 100

    restored, later = defaults_at_start_and_later(LocalCluster(bin_dir, is_cached=True))
    assert list(map(without_server_fields, restored)) == list(map(without_server_fields, waited_for))
    assert later == restored
    assert file.stat().st_mtime_ns == saved_at


@pytest.mark.slow
def test_a_file_that_does_not_fit_is_not_used(bin_dir):
    """An unfinished one is replaced. Other settings get their own, since a gate can add a permission."""
    defaults_at_start_and_later(LocalCluster(bin_dir, is_cached=True))
    [file] = bin_dir.glob("*.json")
    whole = file.read_text()
    file.write_text(whole[:1000])
    at_start, later = defaults_at_start_and_later(LocalCluster(bin_dir, is_cached=True))
    assert (at_start, file.read_text()) == (later, whole)

    gated = LocalCluster(bin_dir, is_cached=True)
    gated.api_settings = ApiSettings({"DRADeviceTaints": True})
    at_start, later = defaults_at_start_and_later(gated)
    assert at_start == later
    assert gated.defaults_file.read_text() != whole == file.read_text()


@pytest.mark.slow
def test_nothing_is_saved_beside_a_users_binaries(bin_dir):
    at_start, later = defaults_at_start_and_later(prepare_cluster(Choice(bin_dir=bin_dir), bin_dir)())
    assert at_start == later
    assert sorted(path.name for path in bin_dir.iterdir()) == ["etcd", "kube-apiserver"]
