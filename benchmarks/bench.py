"""A control plane on which a scheduler's pods per second are measured.

The pods are created first and the scheduler is then started, so the rate is not that of creation. It is
counted from the first bind to the last, with no rate limit. An Event costs the control plane as much as a
bind, and a scheduler may put it off, so the rate until the last Event is taken too.
"""

import asyncio
import itertools
import json
import re
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from pytest_schedtest.cluster.binaries import find_binaries
from pytest_schedtest.cluster.kubeconfig import write_kubeconfig
from pytest_schedtest.cluster.local import LocalCluster
from pytest_schedtest.harness.environment.concurrency import run_concurrently
from pytest_schedtest.harness.model.device_shorthands import DRIVER, ClaimForm, DeviceClassForm, SliceForm
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.devices import DEVICE_CLASSES, RESOURCE_CLAIMS, RESOURCE_SLICES
from pytest_schedtest.kube.informer import Informer
from pytest_schedtest.kube.notifier import ChangeNotifier
from pytest_schedtest.kube.objects import Obj, key_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import EVENTS, NAMESPACES, NODES, PODS
from pytest_schedtest.process.child import Child, clean_environment
from pytest_schedtest.process.scratch import make_scratch
from pytest_schedtest.proxy.recording.callers import Caller
from pytest_schedtest.proxy.recording.history import History
from pytest_schedtest.proxy.server import Proxy

TEAMS = 500
TIMEOUT = 600
ALLOCATABLE = {"cpu": "32", "memory": "128Gi", "pods": "110"}
REQUESTS = [{"cpu": cpu, "memory": memory} for cpu in ("100m", "500m") for memory in ("128Mi", "1Gi")]

Prepare = Callable[[str], Awaitable[Callable[[], Awaitable[float]]]]
"""Takes the pods' namespace, and returns a function that waits for the scheduler's other work to finish."""


class Measurement(NamedTuple):
    """Holds the rates in pods per second, and the scheduler's peak resident memory in MB."""

    rate: float
    settled_rate: float
    """The rate until every Event and status that follows from the binds has been written."""
    memory: float


class Bench:
    """Measures schedulers on one control plane. Nodes are added to it, and never removed."""

    def __init__(self, cluster: LocalCluster) -> None:
        self._cluster = cluster
        self.client = Client(cluster.endpoint)
        self._folder = make_scratch("benchmark")
        self.kubeconfig = cluster.kubeconfig
        self._notifier = ChangeNotifier()
        self._pods = Informer(self.client, PODS, lambda *_: self._notifier.notify())
        self._nodes = 0
        self._has_devices = False
        self._numbers = itertools.count()

    async def grow(self, nodes: int) -> None:
        def node(number: int) -> Obj:
            labels = {"kubernetes.io/hostname": f"n{number}", "topology.kubernetes.io/zone": f"z{number % 3}"}
            return {
                "metadata": {"name": f"n{number}", "labels": labels},
                "status": {"allocatable": ALLOCATABLE},
            }

        await run_concurrently(
            self.client.create(NODES, node(number)) for number in range(self._nodes, nodes)
        )
        self._nodes = nodes

    async def equip(self, devices: int) -> None:
        """Publishes devices on every node. From then on, each pod has a claim for one."""
        await self.client.create(
            DEVICE_CLASSES, DeviceClassForm.model_validate({"deviceClass": DRIVER}).manifest()
        )
        forms = ({"slice": f"n{n}", "nodeName": f"n{n}", "devices": devices} for n in range(self._nodes))
        await run_concurrently(
            self.client.create(RESOURCE_SLICES, SliceForm.model_validate(form).manifest()) for form in forms
        )
        self._has_devices = True

    async def create(self, pods: int, **spec: object) -> str:
        """Creates pending pods of a few sizes in a new namespace, and returns the namespace."""
        namespace = f"run-{next(self._numbers)}"
        await self.client.create(NAMESPACES, {"metadata": {"name": namespace}})

        def pod(number: int) -> Obj:
            container = {
                "name": "main",
                "image": "pause",
                "resources": {"requests": REQUESTS[number % len(REQUESTS)]},
            }
            claims = [{"name": "device", "resourceClaimName": f"p{number}"}] * self._has_devices
            return {
                "metadata": {
                    "namespace": namespace,
                    "name": f"p{number}",
                    "labels": {"team": f"t{number % TEAMS}"},
                },
                "spec": {"containers": [container], "resourceClaims": claims, **spec},
            }

        def claim(number: int) -> Obj:
            form = {"claim": f"p{number}", "merge": {"metadata": {"namespace": namespace}}}
            return ClaimForm.model_validate(form).manifest()

        await run_concurrently(
            self.client.create(RESOURCE_CLAIMS, claim(n)) for n in range(pods * self._has_devices)
        )
        await run_concurrently(self.client.create(PODS, pod(number)) for number in range(pods))
        return namespace

    async def clear(self, namespace: str) -> None:
        for resource in (PODS, EVENTS, RESOURCE_CLAIMS):
            objects, _ = await self.client.read_all(resource, namespace)
            protected = (key_of(obj) for obj in objects if obj["metadata"].get("finalizers"))
            await run_concurrently(
                self.client.patch(resource, key, {"metadata": {"finalizers": None}}) for key in protected
            )
            await run_concurrently(
                self.client.delete(resource, (namespace, o["metadata"]["name"]), grace=0) for o in objects
            )

    async def measure(
        self, scheduler: str, pods: int, *, profile: Obj | None = None, prepare: Prepare | None = None
    ) -> Measurement:
        namespace = await self.create(pods)
        wait_for_rest = await prepare(namespace) if prepare else None
        moments: list[float] = []
        done = asyncio.Event()

        def count(old: Obj | None, _: Obj | None) -> None:
            if old is None:
                moments.append(time.monotonic())
            if len(moments) == pods:
                done.set()

        bound = Informer(self.client, PODS, count, params={"fieldSelector": "spec.nodeName!="})
        await bound.load()
        watcher = asyncio.create_task(bound.run())
        child = await self._start(scheduler, profile or {})
        try:
            await asyncio.wait_for(done.wait(), TIMEOUT)
            finished = await self._events_written(namespace, pods)
            if wait_for_rest:
                finished = max(finished, await asyncio.wait_for(wait_for_rest(), TIMEOUT))
            memory = _peak_memory(child.pid)
        except TimeoutError:
            sys.exit(f"{scheduler} bound only {len(moments)} of {pods} pods:\n" + "\n".join(child.log.tail()))
        finally:
            watcher.cancel()
            await child.kill()
        await self.clear(namespace)
        rate, with_events = ((pods - 1) / (end - moments[0]) for end in (moments[-1], finished))
        print(
            f"  {scheduler:<15}{rate:5.0f} pods/s,{with_events:5.0f} with Events,{memory:5.0f} MB", flush=True
        )
        return Measurement(rate, with_events, memory)

    @asynccontextmanager
    async def proxied(self) -> AsyncIterator[None]:
        """In this context, schedulers are started behind the proxy, which records their requests."""
        proxy, caller = Proxy(self._cluster.endpoint, ChangeNotifier()), Caller("scheduler")
        await proxy.start()
        proxy.admit(caller)
        proxy.record(History(ignores=lambda _: False))
        self.kubeconfig = self._folder / f"proxy-{next(self._numbers)}.kubeconfig"
        write_kubeconfig(self.kubeconfig, url=proxy.url, authority=proxy.authority.pem, token=caller.token)
        try:
            yield
        finally:
            self.kubeconfig = self._cluster.kubeconfig
            await proxy.stop()

    @asynccontextmanager
    async def scheduling(self, scheduler: str) -> AsyncIterator[None]:
        """Runs the scheduler and watches the pods, which `bind_one` needs."""
        child = await self._start(scheduler, {})
        await self._pods.load()
        watcher = asyncio.create_task(self._pods.run())
        try:
            yield
        finally:
            watcher.cancel()
            await child.kill()

    async def bind_one(self, *, clean_up: bool = True) -> None:
        """Makes the fewest API calls that a scenario with one node and one pod needs."""
        await self.client.create(
            NODES, {"metadata": {"name": "sole"}, "status": {"allocatable": ALLOCATABLE}}
        )
        namespace = await self.create(1)
        key = (namespace, "p0")
        await self._notifier.until(lambda: key in self._pods.objects and node_of(self._pods.objects[key]))
        if clean_up:
            await self.client.delete(PODS, key, grace=0)
            await self.client.delete(NODES, ("", "sole"))
            await self.client.delete(NAMESPACES, ("", namespace))
            emptied = {"metadata": {"name": namespace}, "spec": {"finalizers": []}}
            await self.client.call("PUT", NAMESPACES.path(name=namespace, subresource="finalize"), emptied)

    async def _events_written(self, namespace: str, pods: int) -> float:
        """Returns when the last Event was seen. A scheduler may drop some, so a quiet second also ends it."""
        count, moment = 0, time.monotonic()
        while count < pods and time.monotonic() < moment + 1:
            page = await self.client.call("GET", EVENTS.path(namespace), params={"limit": "1"})
            if (now := len(page["items"]) + page["metadata"].get("remainingItemCount", 0)) > count:
                count, moment = now, time.monotonic()
            await asyncio.sleep(0.1)  # Watching Events throughout would slow what is measured.
        return moment

    async def _start(self, scheduler: str, profile: Obj) -> Child:
        config = {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": str(self.kubeconfig), "qps": -1},
            "leaderElection": {"leaderElect": False},
            "profiles": [profile],
        }
        (self._folder / "config.json").write_text(json.dumps(config))
        program = {
            "kube-scheduler": [str(self._cluster.bin_dir / "kube-scheduler"), "--secure-port=0"],
            "bundled": [sys.executable, "-m", "pytest_schedtest.bundled.scheduler", "--port=0"],
        }[scheduler]
        argv = [*program, f"--config={self._folder / 'config.json'}"]
        return await Child.spawn(argv, env=clean_environment(), log=self._folder / f"{scheduler}.log")


def _peak_memory(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) * 1024 / 1e6


def print_result(what: str, value: float, target: str, *, met: bool) -> bool:
    print(f"{what}: {value:.3g} (target {target}){'' if met else '  MISSED'}\n", flush=True)
    return met


@asynccontextmanager
async def open_bench() -> AsyncIterator[Bench]:
    cluster = LocalCluster(await asyncio.to_thread(find_binaries, None, None))
    await cluster.start()
    bench = Bench(cluster)
    try:
        yield bench
    finally:
        await bench.client.close()
        await cluster.stop()
