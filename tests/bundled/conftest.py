"""A control plane, and schedulers started on it as a user would start them."""

import asyncio
import json
import sys
from pathlib import Path

import pytest

from pytest_schedtest.cluster.binaries import find_binaries
from pytest_schedtest.cluster.local import LocalCluster
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.informer import Informer
from pytest_schedtest.kube.notifier import ChangeNotifier
from pytest_schedtest.process.child import Child, clean_environment

SCHEDTEST = str(Path(sys.executable).with_name("schedtest"))


class LiveCluster:
    """Holds a control plane and the processes started on it. Tests run its coroutines with `run`."""

    def __init__(self, runner, folder):
        self.run = lambda work: runner.run(asyncio.wait_for(work, 300))
        self.cluster = LocalCluster(find_binaries(None, None))
        self.children = []
        self._folder = folder
        self._notifier = ChangeNotifier()
        self._watches = []

    async def open(self):
        await self.cluster.start()
        self.client = Client(self.cluster.endpoint)

    async def close(self):
        for task in self._watches:
            task.cancel()
        await asyncio.gather(*self._watches, return_exceptions=True)
        for child in self.children:
            await child.kill()
        await self.client.close()
        await self.cluster.stop()

    async def follow(self, resource):
        informer = Informer(self.client, resource, lambda *_: self._notifier.notify())
        await informer.load()
        self._watches.append(asyncio.create_task(informer.run()))
        return informer.objects

    async def wait(self, reached):
        logs = lambda: "\n".join(line for child in self.children for line in child.log.tail())  # noqa: E731
        assert await self._notifier.until(reached, 120), logs()

    async def start(self, config, *options, stock=False, env=None):
        """Starts the bundled scheduler, or with `stock` kube-scheduler, with these configuration keys."""
        path = self._folder / f"config-{len(self.children)}.json"
        connection = {"kubeconfig": str(self.cluster.kubeconfig), "qps": 5000, "burst": 5000}
        base = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
        base |= {"clientConnection": connection, "leaderElection": {"leaderElect": False}}
        path.write_text(json.dumps(base | config))
        program = [str(self.cluster.bin_dir / "kube-scheduler"), "--secure-port=0"]
        argv = [
            *(program if stock else [SCHEDTEST, "scheduler", "--port=0"]),
            "--config",
            str(path),
            *options,
        ]
        environment = clean_environment() | (env or {})
        self.children.append(await Child.spawn(argv, env=environment, log=path.with_suffix(".log")))
        return self.children[-1]


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    with asyncio.Runner() as runner:
        opened = LiveCluster(runner, tmp_path_factory.mktemp("lab"))
        opened.run(opened.open())
        yield opened
        opened.run(opened.close())
