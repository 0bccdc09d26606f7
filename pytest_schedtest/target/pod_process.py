"""A component's process as a pod, which can reach the API only through the proxy."""

import asyncio
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from pytest_schedtest.cluster.kubeconfig import kubeconfig_text
from pytest_schedtest.cluster.shared.ownership import COMPONENT
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.informer import Informer
from pytest_schedtest.kube.notifier import ChangeNotifier
from pytest_schedtest.kube.objects import Obj, dig
from pytest_schedtest.kube.resources import PODS, Resource
from pytest_schedtest.process.child import SpawnError

PATHS = {"dir": "/schedtest/dir", "kubeconfig": "/schedtest/kubeconfig"}

_SECRETS = Resource("", "v1", "secrets", "Secret", namespaced=True)
_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"
_HOPELESS = ("ErrImageNeverPull", "ImagePullBackOff", "InvalidImageName", "CreateContainerConfigError")
_START_SECONDS = 300
_LOG_SECONDS = 5


@dataclass(frozen=True)
class PodEnvironment:
    """Where a target's pods run. `url` is the proxy as they reach it."""

    client: Client
    namespace: str
    node: str
    url: str
    authority: bytes
    scale: float


@dataclass(frozen=True)
class PodWorkload:
    """`files` is by their paths in the container, and `home` is the namespace that it takes for its own."""

    container: Obj
    env: Mapping[str, str]
    files: Mapping[str, str]
    token: str
    home: str


class PodProcess:
    """Like a child process. It is never restarted, so that a crash shows."""

    def __init__(self, pod_environment: PodEnvironment, log: Path) -> None:
        self.status: int | None = None
        self._pod_environment = pod_environment
        self._log = log
        self._key = (pod_environment.namespace, f"component-{secrets.token_hex(5)}")
        self._notifier = ChangeNotifier()
        query = {"fieldSelector": f"metadata.name={self._key[1]}"}
        self._informer = Informer(
            pod_environment.client, PODS, lambda *_: self._notifier.notify(), params=query
        )
        self._tasks: list[asyncio.Task[None]] = []

    @classmethod
    async def spawn(cls, pod_environment: PodEnvironment, workload: PodWorkload, log: Path) -> "PodProcess":
        """Returns once its container has started. Raises SpawnError and KubeError."""
        process = cls(pod_environment, log)
        try:
            await process._start(workload)
        except BaseException:
            await process.kill()
            raise
        return process

    async def wait(self) -> int:
        await self._notifier.until(lambda: self.status is not None)
        return self.status or 0

    async def kill(self) -> None:
        """The kubelet takes a moment, but the caller revokes its credential at once."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for resource in (PODS, _SECRETS):
            with suppress(KubeError):
                await self._pod_environment.client.delete(resource, self._key, grace=0)

    async def terminate(self, _: float, /) -> None:
        await self.kill()

    async def _start(self, workload: PodWorkload) -> None:
        pod_environment = self._pod_environment
        files = {
            **workload.files,
            PATHS["kubeconfig"]: kubeconfig_text(
                url=pod_environment.url, authority=pod_environment.authority, token=workload.token
            ),
            f"{_ACCOUNT}/token": workload.token,
            f"{_ACCOUNT}/ca.crt": pod_environment.authority.decode(),
            f"{_ACCOUNT}/namespace": workload.home,
        }
        metadata = {"namespace": self._key[0], "name": self._key[1], "labels": {COMPONENT: "true"}}
        texts = {str(number): text for number, text in enumerate(files.values())}
        await pod_environment.client.create(_SECRETS, {"metadata": metadata, "stringData": texts})
        await pod_environment.client.create(
            PODS, {"metadata": metadata, "spec": self._spec(workload, list(files))}
        )
        await self._informer.load()
        self._tasks.append(asyncio.create_task(self._informer.run(), name="component's pod"))
        await self._notifier.until(
            lambda: self._has_started() or self._obstacle(), _START_SECONDS * pod_environment.scale
        )
        if not self._has_started() or dig(self._state(), "terminated", "reason") == "StartError":
            why = (
                self._obstacle()
                or dig(self._state(), "terminated", "message")
                or f"its state is {self._state()}"
            )
            raise SpawnError(
                f"can't run the image {workload.container['image']}: {why}; check `image` and `command`"
            )
        self._tasks.append(asyncio.create_task(self._attend(), name="component's log"))

    def _spec(self, workload: PodWorkload, paths: list[str]) -> Obj:
        proxy = urlsplit(self._pod_environment.url)
        env = {
            "KUBECONFIG": PATHS["kubeconfig"],
            "PYTHONUNBUFFERED": "1",
            **workload.env,
            "KUBERNETES_SERVICE_HOST": proxy.hostname or "",
            "KUBERNETES_SERVICE_PORT": str(proxy.port),
        }
        mounts = [{"name": "files", "mountPath": path, "subPath": str(n)} for n, path in enumerate(paths)]
        words = {key: [_literal(word) for word in workload.container[key]] for key in ("command", "args")}
        container = {
            **workload.container,
            **words,
            "name": "main",
            "imagePullPolicy": "IfNotPresent",
            "env": [{"name": name, "value": _literal(value)} for name, value in env.items()],
            "volumeMounts": [{"name": "dir", "mountPath": PATHS["dir"]}, *mounts],
        }
        return {
            "nodeName": self._pod_environment.node,
            "restartPolicy": "Never",
            "terminationGracePeriodSeconds": 1,
            "automountServiceAccountToken": False,
            "enableServiceLinks": False,
            "tolerations": [{"operator": "Exists"}],
            "volumes": [
                {"name": "dir", "emptyDir": {}},
                {"name": "files", "secret": {"secretName": self._key[1]}},
            ],
            "containers": [container],
        }

    def _pod(self) -> Obj:
        return self._informer.objects.get(self._key, {})

    def _state(self) -> Obj:
        return (dig(self._pod(), "status", "containerStatuses") or [{}])[0].get("state") or {}

    def _has_started(self) -> bool:
        return "running" in self._state() or "terminated" in self._state()

    def _obstacle(self) -> str:
        waiting = self._state().get("waiting") or {}
        if waiting.get("reason") in _HOPELESS:
            return f"{waiting['reason']}: {waiting.get('message', '')}"
        return (
            str(dig(self._pod(), "status", "message") or "")
            if dig(self._pod(), "status", "phase") == "Failed"
            else ""
        )

    async def _attend(self) -> None:
        """Its exit is told only once its last words are in the log."""
        copying = asyncio.create_task(self._copy_log(), name="pod log")
        self._tasks.append(copying)
        await self._notifier.until(lambda: "terminated" in self._state() or not self._pod())
        await asyncio.wait([copying], timeout=_LOG_SECONDS * self._pod_environment.scale)
        code = dig(self._state(), "terminated", "exitCode")
        self.status = -9 if code is None else 128 - code if 128 < code < 160 else code
        self._notifier.notify()

    async def _copy_log(self) -> None:
        with suppress(KubeError):
            async for chunk in self._pod_environment.client.stream(
                PODS.path(*self._key, "log"), {"follow": "true"}
            ):
                with self._log.open("ab") as file:
                    file.write(chunk)


def _literal(text: str) -> str:
    """A kubelet would expand `$(NAME)`."""
    return text.replace("$", "$$")
