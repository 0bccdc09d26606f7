"""A proxy in front of a real API server, and a client that goes through it."""

import asyncio
import itertools
import ssl
from contextlib import AsyncExitStack

import aiohttp
import orjson
import pytest

from pytest_schedtest.cluster.binaries import find_binaries
from pytest_schedtest.cluster.local import LocalCluster
from pytest_schedtest.kube.client import Client, whole_lines
from pytest_schedtest.kube.notifier import ChangeNotifier
from pytest_schedtest.kube.objects import version_of
from pytest_schedtest.kube.resources import NAMESPACES
from pytest_schedtest.proxy.delivery import Change, wait_delivered
from pytest_schedtest.proxy.faults.fault import Fault
from pytest_schedtest.proxy.faults.patterns import Pattern
from pytest_schedtest.proxy.recording.callers import Caller
from pytest_schedtest.proxy.recording.history import History
from pytest_schedtest.proxy.server import Proxy

_PATIENCE = 60
_NUMBERS = itertools.count()


class Bench:
    """`admin` goes straight to the API server; `send` and `watch` go through the proxy, as `caller`."""

    async def open(self, endpoint):
        self.exits = AsyncExitStack()
        self.admin = Client(endpoint)
        self.exits.push_async_callback(self.admin.close)
        self.proxy = Proxy(endpoint, ChangeNotifier())
        await self.proxy.start()
        self.exits.push_async_callback(self.proxy.stop)
        self.caller = Caller("component")
        self.proxy.admit(self.caller)
        self.history = History(ignores=lambda call: call.namespace == "kube-public")
        self.proxy.record(self.history)
        tls = ssl.create_default_context(cadata=self.proxy.authority.pem.decode())
        connector = aiohttp.TCPConnector(ssl=tls, force_close=True)
        self.session = await self.exits.enter_async_context(aiohttp.ClientSession(connector=connector))
        self.namespace = f"bench-{next(_NUMBERS)}"
        await self.admin.create(NAMESPACES, {"metadata": {"name": self.namespace}})
        self.home = f"/api/v1/namespaces/{self.namespace}"
        self.maps = f"{self.home}/configmaps"

    async def request(self, method, path, headers=None, **options):
        headers = {"Authorization": f"Bearer {self.caller.token}", **(headers or {})}
        response = await self.session.request(method, self.proxy.url + path, headers=headers, **options)
        self.exits.callback(response.close)
        return response

    async def send(self, method, path, **options):
        """The status and the decoded body."""
        response = await self.request(method, path, **options)
        return response.status, await response.json()

    async def watch(self, **query):
        """The events of the namespace's config maps, from now on unless the query says otherwise."""
        now = (await self.admin.call("GET", self.maps))["metadata"]["resourceVersion"]
        response = await self.request(
            "GET", self.maps, params={"watch": "1", "resourceVersion": now, **query}
        )
        events = (
            orjson.loads(x) async for lines in whole_lines(response.content) for x in lines.splitlines()
        )
        self.exits.push_async_callback(events.aclose)
        return events

    async def add_map(self, name, value="", **labels):
        body = {"metadata": {"name": name, "labels": labels}, "data": {"value": value}}
        made = await self.admin.call("POST", self.maps, body)
        return Change(("", "configmaps"), None, made, version_of(made))

    async def add_pod(self, name):
        spec = {"containers": [{"name": "main", "image": "x"}]}
        return await self.admin.call("POST", f"{self.home}/pods", {"metadata": {"name": name}, "spec": spec})

    async def map_names(self):
        return [item["metadata"]["name"] for item in (await self.admin.call("GET", self.maps))["items"]]

    def arm(self, action, *verbs, **options):
        fault = Fault(action=action, pattern=Pattern(verbs=verbs, resource="configmaps"), **options)
        self.proxy.arm(fault)
        return fault

    async def until(self, reached):
        await self.proxy.notifier.until(reached)

    async def delivered(self, *changes, by_list=10 * _PATIENCE):
        """By default, a wait that should not have begun outlasts the test."""
        await wait_delivered(self.proxy, changes, by_watch=10 * _PATIENCE, by_list=by_list)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "bench" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.xdist_group("proxy"))


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """A test that uses the bench is a coroutine, and runs on the bench's loop."""
    if "bench" not in pyfuncitem.funcargs:
        return None
    code = pyfuncitem.obj.__code__
    arguments = {name: pyfuncitem.funcargs[name] for name in code.co_varnames[: code.co_argcount]}
    pyfuncitem.funcargs["bench_runner"].run(asyncio.wait_for(pyfuncitem.obj(**arguments), _PATIENCE))
    return True


@pytest.fixture(scope="package")
def bench_runner():
    with asyncio.Runner() as runner:
        yield runner


@pytest.fixture(scope="package")
def bench_cluster(bench_runner):
    cluster = LocalCluster(find_binaries(None, None))
    bench_runner.run(cluster.start())
    yield cluster
    bench_runner.run(cluster.stop())


@pytest.fixture
def bench(bench_runner, bench_cluster):
    opened = Bench()
    bench_runner.run(opened.open(bench_cluster.endpoint))
    yield opened
    bench_runner.run(opened.exits.aclose())
