"""A control plane as others would be using it: every controller, a default scheduler, and workloads."""

import asyncio
import json
import sys

from pytest_schedtest.cluster.agent import NodeAgent
from pytest_schedtest.cluster.binaries import find_binaries
from pytest_schedtest.cluster.local import LocalCluster
from pytest_schedtest.cluster.rewriter import RUN
from pytest_schedtest.harness.model.shorthands import NodeForm
from pytest_schedtest.harness.session.loop_thread import LoopThread
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.discovery import Discovery
from pytest_schedtest.kube.informer import Informer
from pytest_schedtest.kube.notifier import ChangeNotifier
from pytest_schedtest.kube.objects import condition_of, dig, key_of, labels_of, micro_time
from pytest_schedtest.kube.resources import DEPLOYMENTS, LEASES, NAMESPACES, NODES, PODS
from pytest_schedtest.process.child import Child, clean_environment

HOME = "shop"
REAL_NODE = "real"
ANYWHERE = {"containers": [{"name": "main", "image": "none"}], "tolerations": [{"operator": "Exists"}]}


class FullCluster(LocalCluster):
    disabled_admission = ""


class BusyCluster:
    """Its own loop keeps it going while a test waits for a run."""

    def __init__(self, folder):
        self.folder = folder
        self.kubeconfig = folder / "kubeconfig"
        self.control_plane = FullCluster(find_binaries(None, None))
        self.strays = []
        """The bystanders that were ever bound to a node other than the real one."""
        self._loop = LoopThread()
        self._notifier = ChangeNotifier()
        self._tasks, self._children = [], []
        self.run = self._loop.run

    def __enter__(self):
        self.run(self._open())
        return self

    def __exit__(self, *_):
        self.run(self._close())
        self._loop.close()

    def wait(self, reached):
        assert self.run(self._notifier.until(reached, 120))

    def inventory(self, selector=""):
        """The version of every object, but for those that change by themselves."""

        async def read():
            discovery, found = Discovery(self.client), {}
            await discovery.refresh()
            for resource in discovery.resources:
                if "watch" in resource.verbs and resource.plural != "events":
                    for obj in (await self.client.read_all(resource, params={"labelSelector": selector}))[0]:
                        version = obj["metadata"]["uid" if resource == LEASES else "resourceVersion"]
                        found[(resource.kind, *key_of(obj))] = version
            return found

        return self.run(read())

    def leftovers(self):
        return sorted(self.inventory(RUN))

    async def _open(self):
        plane = self.control_plane
        await plane.start()
        self.client = client = Client(plane.endpoint)
        await plane.run_controllers(["*"])
        await self._start_scheduler()
        self._write_kubeconfig()
        self.pods, self.nodes = (
            await self._follow(PODS, self._on_pod),
            await self._follow(NODES, lambda *_: None),
        )
        real = NodeForm(node=REAL_NODE, labels={"disk": "ssd", "kubernetes.io/os": "linux"}).manifest({})
        self._own_pods = {}
        self._agent = NodeAgent(client, self._own_pods, {("", REAL_NODE): real}, self._notifier)
        await client.create(NODES, real)
        self._tasks.append(asyncio.create_task(self._beat()))
        await client.create(NAMESPACES, {"metadata": {"name": HOME}})
        await self._add_workloads()

    async def _add_workloads(self):
        """One that runs, one that fits only on a scenario's node, and one that goes to every Linux node."""
        elsewhere = {"matchFields": [{"key": "metadata.name", "operator": "NotIn", "values": [REAL_NODE]}]}
        required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [elsewhere]}}
        for name, path, spec in (
            ("web", DEPLOYMENTS.path(HOME), {}),
            ("homeless", DEPLOYMENTS.path(HOME), {"affinity": {"nodeAffinity": required}}),
            (
                "agent",
                f"/apis/apps/v1/namespaces/{HOME}/daemonsets",
                {"nodeSelector": {"kubernetes.io/os": "linux"}},
            ),
        ):
            template = {"metadata": {"labels": {"app": name}}, "spec": ANYWHERE | spec}
            body = {"selector": {"matchLabels": {"app": name}}, "template": template}
            await self.client.call("POST", path, {"metadata": {"name": name}, "spec": body})
        workloads = await self._follow(DEPLOYMENTS, lambda *_: None)

        def is_settled():
            states = [condition_of(pod, "PodScheduled").get("status") for pod in self.pods.values()]
            running = [pod for pod in self.pods.values() if pod["status"]["phase"] == "Running"]
            is_counted = dig(workloads.get((HOME, "web")), "status", "availableReplicas")
            return sorted(map(str, states)) == ["False", "True", "True"] and len(running) == 2 and is_counted

        assert await self._notifier.until(is_settled, 120)

    def _on_pod(self, old, new):
        pod = new or old
        node = pod["spec"].get("nodeName")
        if key_of(pod)[0] == HOME and node not in (None, REAL_NODE):
            self.strays.append(key_of(pod))
        if node == REAL_NODE:
            self.strays += [] if key_of(pod)[0] == HOME and RUN not in labels_of(pod) else [key_of(pod)]
            self._own_pods[key_of(pod)] = pod
            if new is None:
                del self._own_pods[key_of(pod)]
            self._agent.notice(key_of(pod))

    async def _follow(self, resource, handler):
        informer = Informer(
            self.client, resource, lambda *change: (handler(*change), self._notifier.notify())
        )
        await informer.load()
        self._tasks.append(asyncio.create_task(informer.run()))
        return informer.objects

    async def _beat(self):
        key = ("kube-node-lease", REAL_NODE)
        metadata = {"namespace": key[0], "name": key[1]}
        await self.client.create(LEASES, {"metadata": metadata, "spec": {"renewTime": micro_time()}})
        while not await self._notifier.until(lambda: False, 5):
            await self.client.patch(LEASES, key, {"spec": {"renewTime": micro_time()}})

    async def _start_scheduler(self):
        plane = self.control_plane
        argv = [str(plane.bin_dir / "kube-scheduler"), f"--kubeconfig={plane.kubeconfig}", "--secure-port=0"]
        self._children.append(
            await Child.spawn(argv, env=clean_environment(), log=self.folder / "scheduler.log")
        )

    def _write_kubeconfig(self):
        """Its credential comes from a plugin, as a cloud's does."""
        config = json.loads(self.control_plane.kubeconfig.read_text())
        version = "client.authentication.k8s.io/v1"
        answer = {"apiVersion": version, "kind": "ExecCredential", "status": config["users"][0]["user"]}
        code = f"print({json.dumps(answer)!r})"
        plugin = {
            "apiVersion": version,
            "command": sys.executable,
            "args": ["-c", code],
            "interactiveMode": "Never",
        }
        config["users"][0]["user"] = {"exec": plugin}
        self.kubeconfig.write_text(json.dumps(config))

    async def _close(self):
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._agent.stop()
        for child in self._children:
            await child.kill()
        await self.client.close()
        await self.control_plane.stop()
