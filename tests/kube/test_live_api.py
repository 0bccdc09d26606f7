"""The client, discovery and the informer, on a real API server."""

import asyncio
from dataclasses import replace

import pytest

from pytest_schedtest.cluster.binaries import find_binaries
from pytest_schedtest.cluster.local import LocalCluster
from pytest_schedtest.kube import client as client_module
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.discovery import Discovery
from pytest_schedtest.kube.errors import ApiError, ConflictError, NotFoundError, UnreachableError
from pytest_schedtest.kube.informer import Informer
from pytest_schedtest.kube.objects import name_of
from pytest_schedtest.kube.resources import PODS, Resource
from pytest_schedtest.process.ports import reserve_port

pytestmark = pytest.mark.xdist_group("live-api")

MAPS = Resource("", "v1", "configmaps", "ConfigMap", namespaced=True)


@pytest.fixture(scope="module")
def run():
    with asyncio.Runner() as runner:
        yield lambda awaitable: runner.run(asyncio.wait_for(awaitable, 120))


@pytest.fixture(scope="module")
def endpoint(run):
    cluster = LocalCluster(find_binaries(None, None))
    run(cluster.start())
    yield cluster.endpoint
    run(cluster.stop())


@pytest.fixture
def client(run, endpoint):
    connected = run(connect(endpoint))
    yield connected
    run(connected.call("DELETE", MAPS.path("default")))
    run(connected.close())


async def connect(endpoint):
    return Client(endpoint)


def config_map(name, value="1"):
    return {"metadata": {"name": name, "namespace": "default"}, "data": {"value": value}}


class Follower:
    """An informer whose changes queue up as the name, the old value and the new value."""

    def __init__(self, client):
        self.changes = asyncio.Queue()
        self.informer = Informer(
            client, MAPS, self.note, params={"fieldSelector": "metadata.namespace=default"}
        )
        self.task = None

    def note(self, old, new):
        self.changes.put_nowait((name_of(old or new), *(obj and obj["data"]["value"] for obj in (old, new))))

    async def start(self):
        self.task = asyncio.create_task(self.informer.run())
        await self.informer.synced.wait()

    async def stop(self):
        self.task.cancel()
        await asyncio.wait([self.task])

    async def take(self, count):
        return [await self.changes.get() for _ in range(count)]


def test_errors_have_types(run, client):
    """Each carries the server's own status and message."""
    run(client.create(MAPS, config_map("a")))
    with pytest.raises(ConflictError, match="already exists"):
        run(client.create(MAPS, config_map("a")))
    with pytest.raises(ConflictError):
        run(client.delete(MAPS, ("default", "a"), uid="another"))
    with pytest.raises(NotFoundError):
        run(client.get(MAPS, ("default", "b")))
    with pytest.raises(ApiError, match="unknown field"):
        run(client.patch(MAPS, ("default", "a"), {"dta": {}}))


def test_no_server(run, endpoint):
    """No answer is a different error from a refusal."""
    port = reserve_port()
    client = run(connect(replace(endpoint, url=f"https://127.0.0.1:{port.number}")))
    with pytest.raises(UnreachableError, match="GET /version: "):
        run(client.call("GET", "/version"))
    run(client.close())
    port.release()


def test_lists_are_paged(run, client, monkeypatch):
    """Every page is read."""
    monkeypatch.setattr(client_module, "_PAGE", "2")
    for name in "abcde":
        run(client.create(MAPS, config_map(name)))
    items, version = run(client.read_all(MAPS, "default"))
    assert [name_of(item) for item in items] == list("abcde")
    assert version.isdecimal()


def test_discovery(run, client):
    """Kinds and plurals lead to resources, with their subresources."""
    discovery = Discovery(client)
    pods = run(discovery.by_kind("Pod"))
    assert pods == PODS
    assert {"binding", "eviction", "status"} <= pods.subresources
    assert run(discovery.by_plural("events", "events.k8s.io")).api_version == "events.k8s.io/v1"
    assert run(discovery.by_kind("Pod", "apps/v1")) is None
    assert run(discovery.by_kind("Event")).group == ""
    assert run(discovery.by_kind("HorizontalPodAutoscaler")).version == "v2"
    assert not run(discovery.by_kind("Node")).namespaced


def test_informer_follows_changes(run, client):
    """They arrive in order, also when one is far longer than a network read."""
    follower, long = Follower(client), "x" * 900_000
    run(client.create(MAPS, config_map("a")))
    run(follower.start())
    run(client.patch(MAPS, ("default", "a"), {"data": {"value": long}}))
    run(client.delete(MAPS, ("default", "a")))
    last = run(client.create(MAPS, config_map("b")))
    assert run(follower.take(4)) == [("a", None, "1"), ("a", "1", long), ("a", long, None), ("b", None, "1")]
    assert list(follower.informer.objects) == [("default", "b")]
    assert follower.informer.version >= int(last["metadata"]["resourceVersion"])
    run(follower.stop())


def test_informer_resumes(run, client):
    """Nothing that happened between two watches is lost or repeated."""
    follower = Follower(client)
    run(client.create(MAPS, config_map("a")))
    run(follower.start())
    run(follower.stop())
    run(client.create(MAPS, config_map("b")))
    run(client.delete(MAPS, ("default", "b")))
    run(follower.start())
    assert run(follower.take(3)) == [("a", None, "1"), ("b", None, "1"), ("b", "1", None)]
    run(follower.stop())


def test_informer_lists_again_when_its_watch_is_refused(run, client):
    """It reports just the differences, and a name with a new UID as a deletion and an addition."""
    follower = Follower(client)
    for name in ("gone", "kept", "reborn"):
        run(client.create(MAPS, config_map(name)))
    run(follower.informer.load())
    run(follower.take(3))
    for name in ("gone", "reborn"):
        run(client.delete(MAPS, ("default", name)))
    run(client.create(MAPS, config_map("reborn", "2")))
    follower.informer._since = "refused"  # noqa: SLF001  # A new server has no version old enough to expire.
    run(follower.start())
    assert run(follower.take(3)) == [("gone", "1", None), ("reborn", "1", None), ("reborn", None, "2")]
    assert follower.changes.empty()
    run(follower.stop())
