"""Runs a component as a pod that can reach the API server only through the proxy."""

import asyncio
import secrets
import signal
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from pytest_schedtest.cluster.kubeconfig import kubeconfig_text
from pytest_schedtest.cluster.ownership import COMPONENT
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.informer import Informer
from pytest_schedtest.kube.notifier import ChangeNotifier
from pytest_schedtest.kube.objects import Obj, dig
from pytest_schedtest.kube.resources import PODS, SECRETS
from pytest_schedtest.kube.tasks import cancel_and_wait
from pytest_schedtest.process.child import SpawnError

PATHS = {"dir": "/schedtest/dir", "kubeconfig": "/schedtest/kubeconfig"}

_ACCOUNT_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount"
_FATAL_REASONS = ("ErrImageNeverPull", "ImagePullBackOff", "InvalidImageName", "CreateContainerConfigError")
_START_SECONDS = 300
_LOG_SECONDS = 5


@dataclass(frozen=True)
class PodEnvironment:
    """The namespace and the node for a target's pods. `url` is the address at which pods reach the proxy."""

    client: Client
    namespace: str
    node: str
    url: str
    authority: bytes
    scale: float


@dataclass(frozen=True)
class PodWorkload:
    """The container, variables, files and credential of a component's pod. `files` is by container path."""

    container: Obj
    env: Mapping[str, str]
    files: Mapping[str, str]
    token: str
    own_namespace: str
    """The namespace that the in-cluster client reads from the service account's folder."""


class PodProcess:
    """Gives a pod the interface of a child process. The pod is never restarted, so that a crash is seen."""

    def __init__(self, environment: PodEnvironment, log: Path) -> None:
        self.status: int | None = None
        self._environment = environment
        self._log = log
        self._key = (environment.namespace, f"component-{secrets.token_hex(5)}")
        self._notifier = ChangeNotifier()
        query = {"fieldSelector": f"metadata.name={self._key[1]}"}
        self._informer = Informer(environment.client, PODS, lambda *_: self._notifier.notify(), params=query)
        self._tasks: list[asyncio.Task[None]] = []

    @classmethod
    async def spawn(cls, environment: PodEnvironment, workload: PodWorkload, log: Path) -> "PodProcess":
        """Creates the pod, and returns once its container has started. Raises SpawnError and KubeError."""
        process = cls(environment, log)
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
        """Deletes the pod and its Secret. The pod takes a moment to stop, so the caller revokes its token."""
        await cancel_and_wait(self._tasks)
        for resource in (PODS, SECRETS):
            with suppress(KubeError):
                await self._environment.client.delete(resource, self._key, grace=0)

    async def terminate(self, _: float, /) -> None:
        await self.kill()

    async def _start(self, workload: PodWorkload) -> None:
        environment = self._environment
        kubeconfig = kubeconfig_text(
            url=environment.url, authority=environment.authority, token=workload.token
        )
        files = {
            **workload.files,
            PATHS["kubeconfig"]: kubeconfig,
            f"{_ACCOUNT_FOLDER}/token": workload.token,
            f"{_ACCOUNT_FOLDER}/ca.crt": environment.authority.decode(),
            f"{_ACCOUNT_FOLDER}/namespace": workload.own_namespace,
        }
        metadata = {"namespace": self._key[0], "name": self._key[1], "labels": {COMPONENT: "true"}}
        texts = {str(number): text for number, text in enumerate(files.values())}
        await environment.client.create(SECRETS, {"metadata": metadata, "stringData": texts})
        pod = {"metadata": metadata, "spec": self._spec(workload, list(files))}
        await environment.client.create(PODS, pod)
        await self._informer.load()
        self._tasks.append(asyncio.create_task(self._informer.run(), name="component's pod"))
        seconds = _START_SECONDS * environment.scale
        await self._notifier.until(lambda: self._has_started() or self._start_failure(), seconds)
        state = self._state()
        if not self._has_started() or dig(state, "terminated", "reason") == "StartError":
            why = self._start_failure() or dig(state, "terminated", "message") or f"its state is {state}"
            image = workload.container["image"]
            raise SpawnError(f"can't run the image {image}: {why}; check `image` and `command`")
        self._tasks.append(asyncio.create_task(self._wait_for_exit(), name="component's log"))

    def _spec(self, workload: PodWorkload, paths: list[str]) -> Obj:
        proxy = urlsplit(self._environment.url)
        env = {
            "KUBECONFIG": PATHS["kubeconfig"],
            "PYTHONUNBUFFERED": "1",
            **workload.env,
            "KUBERNETES_SERVICE_HOST": proxy.hostname or "",
            "KUBERNETES_SERVICE_PORT": str(proxy.port),
        }
        mounts = [{"name": "files", "mountPath": path, "subPath": str(n)} for n, path in enumerate(paths)]
        words = {key: [_escape(word) for word in workload.container[key]] for key in ("command", "args")}
        container = {
            **workload.container,
            **words,
            "name": "main",
            "imagePullPolicy": "IfNotPresent",
            "env": [{"name": name, "value": _escape(value)} for name, value in env.items()],
            "volumeMounts": [{"name": "dir", "mountPath": PATHS["dir"]}, *mounts],
        }
        return {
            "nodeName": self._environment.node,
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

    def _start_failure(self) -> str:
        waiting = self._state().get("waiting") or {}
        if waiting.get("reason") in _FATAL_REASONS:
            return f"{waiting['reason']}: {waiting.get('message', '')}"
        status = self._pod().get("status") or {}
        return str(status.get("message") or "") if status.get("phase") == "Failed" else ""

    async def _wait_for_exit(self) -> None:
        """Sets `status` when the container has exited and its last output is in the log."""
        copying = asyncio.create_task(self._copy_log(), name="pod log")
        self._tasks.append(copying)
        await self._notifier.until(lambda: "terminated" in self._state() or not self._pod())
        await asyncio.wait([copying], timeout=_LOG_SECONDS * self._environment.scale)
        code = dig(self._state(), "terminated", "exitCode")
        if code is None:
            self.status = -signal.SIGKILL
        else:
            self.status = 128 - code if 128 < code < 160 else code  # A signal N shows as exit code 128 + N.
        self._notifier.notify()

    async def _copy_log(self) -> None:
        with suppress(KubeError):
            async for chunk in self._environment.client.stream(
                PODS.path(*self._key, "log"), {"follow": "true"}
            ):
                with self._log.open("ab") as file:
                    file.write(chunk)


def _escape(text: str) -> str:
    """Escapes `$`, because the kubelet would expand `$(NAME)`."""
    return text.replace("$", "$$")
