"""Starts and stops the process of one component."""

import asyncio
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pytest_schedtest.cluster.kubeconfig import write_kubeconfig
from pytest_schedtest.files.shipped import PACKAGE
from pytest_schedtest.files.variables import as_text, look_up, substitute
from pytest_schedtest.kube.objects import Key
from pytest_schedtest.process.child import Child, clean_environment
from pytest_schedtest.process.log import Log
from pytest_schedtest.process.ports import Port, reserve_port
from pytest_schedtest.process.scratch import make_scratch, remove_scratch
from pytest_schedtest.process.stopped import has_stopped_process
from pytest_schedtest.proxy.recording.callers import Caller
from pytest_schedtest.proxy.server import Proxy
from pytest_schedtest.proxy.transport.calls import Call
from pytest_schedtest.target.model import ComponentSpec
from pytest_schedtest.target.pod_process import PATHS, PodEnvironment, PodProcess, PodWorkload

_CERT_DIR = "k8s-webhook-server/serving-certs"
"""The folder for a webhook's certificate. With TMPDIR set to ${dir}, it is controller-runtime's default."""


class Variables:
    """Holds the variables that a target's components share, such as `${bin}` and `${port.NAME}`."""

    def __init__(
        self, *, bin_dir: Callable[[], Path], scheduler_name: str, release: str = "", gates: str = ""
    ) -> None:
        self._bin_dir = bin_dir
        """Returns the folder of Kubernetes' binaries, which some clusters fetch only when it is needed."""
        self._values = {
            "python": sys.executable,
            "schedulerName": scheduler_name,
            "k8s": release,
            "featureGates": gates,
            "package": str(PACKAGE),
        }
        self._ports: dict[str, Port] = {}
        self._pinned: set[str] = set()

    def look_up(self, name: str) -> Any:
        if name == "bin":
            return str(self._bin_dir())
        if not name.startswith("port."):
            return look_up(name, self._values)
        if name not in self._ports:
            self._ports[name] = reserve_port()
        return self._ports[name].number

    def webhook_port(self, component: str) -> int:
        return int(self.look_up(f"port.webhook of {component}"))

    def pin_ports(self) -> None:
        """Makes the ports reserved so far outlast `release`, because installed objects refer to them."""
        self._pinned = set(self._ports)

    def release(self, *, with_pinned: bool = False) -> None:
        for name in [name for name in self._ports if with_pinned or name not in self._pinned]:
            self._ports.pop(name).release()


class Component:
    """Runs one component. Its scratch folder and its log are kept across restarts, until `discard`."""

    def __init__(
        self,
        name: str,
        spec: ComponentSpec,
        variables: Variables,
        proxy: Proxy,
        pod_environment: PodEnvironment | None = None,
    ) -> None:
        self.pod_environment = pod_environment
        """The place where the component runs as a pod. With None, the component is a child process."""
        self.name = name
        self.spec = spec
        self.identity = ""
        """The token of the component's service account, if it has one."""
        self.caller = Caller(name)
        self.status: int | None = None
        """The exit status, if the process has exited without being asked to."""
        self.params: Mapping[str, Any] = {}
        """The params with which the component was last started."""
        self._variables = variables
        self._proxy = proxy
        self._scratch = make_scratch("component")
        self._paths = {"dir": str(self._scratch / "dir"), "kubeconfig": str(self._scratch / "kubeconfig")}
        if pod_environment:
            self._paths = PATHS
        self._log_path = self._scratch / "log"
        self._log_path.touch()
        self.log = Log(self._log_path)
        self._callers: list[Caller] = []
        self._child: Child | PodProcess | None = None
        self._watcher: asyncio.Task[None] | None = None

    @property
    def running(self) -> bool:
        return self._child is not None and self.status is None

    @property
    def crashed(self) -> bool:
        return self.status is not None and (self.status != 0 or not self.spec.one_shot)

    @property
    def leases(self) -> set[Key]:
        """The Leases that any of the component's processes has written."""
        return {key for caller in self._callers for key in caller.leases}

    @property
    def webhook_port(self) -> int:
        return self._variables.webhook_port(self.name)

    def is_stopped(self) -> bool:
        """Returns whether a signal such as SIGSTOP has stopped the process. Always False for a pod."""
        return self.running and isinstance(self._child, Child) and has_stopped_process(self._child.pid)

    def denied(self) -> list[Call]:
        """Returns one example of each kind of request that RBAC has refused to the component."""
        return list({kind: call for caller in self._callers for kind, call in caller.denied.items()}.values())

    def render(self, text: str) -> str:
        return as_text(substitute(text, self._look_up))

    def tail(self, lines: int, *, since: int = 0) -> list[str]:
        """Returns the end of the component's log, with credentials redacted."""
        found = self.log.tail(lines, since=since)
        return self._proxy.redactor.text("\n".join(found)).split("\n") if found else []

    async def start(self, params: Mapping[str, Any]) -> None:
        """Starts or restarts the process. Raises SpawnError if the program can't be run."""
        await self.stop()
        self.status, self.params = None, params
        self.caller = Caller(self.name, identity=self.identity)
        self._callers.append(self.caller)
        self._proxy.admit(self.caller)
        self._proxy.redactor.add_environment(self._render_all(self.spec.env))
        environment = self.pod_environment
        self._child = await (self._spawn_pod(environment) if environment else self._spawn_child())
        self._watcher = asyncio.create_task(self._watch(self._child), name=f"component {self.name}")

    def poll_exit(self) -> None:
        """Updates `status` if the process has exited and that has not been reported yet."""
        if self._child and self._child.status is not None:
            self.status = self._child.status

    async def stop(self) -> None:
        """Kills the process and revokes its token. If the process had already exited, sets `status`."""
        self.poll_exit()
        child, self._child = self._child, None
        if self._watcher:
            self._watcher.cancel()
        if child:
            await child.kill()
        self._proxy.dismiss(self.caller)

    async def terminate(self, grace: float) -> None:
        """Asks the process to shut down, and kills it after `grace` seconds."""
        if self._child:
            await self._child.terminate(grace)

    async def discard(self) -> None:
        await self.stop()
        remove_scratch(self._scratch)

    async def _spawn_child(self) -> Child:
        proxy, kubeconfig = self._proxy, self._paths["kubeconfig"]
        write_kubeconfig(
            Path(kubeconfig), url=proxy.url, authority=proxy.authority.pem, token=self.caller.token
        )
        self._write_files()
        env = {
            **clean_environment(),
            "KUBECONFIG": kubeconfig,
            "PYTHONUNBUFFERED": "1",  # Otherwise a Python component loses its last lines when it is killed.
            **self._render_all(self.spec.env),
        }
        argv = [self.render(word) for word in (*self.spec.command, *self.spec.args)]
        return await Child.spawn(argv, env=env, log=self._log_path, cwd=Path(self.render(self.spec.cwd)))

    async def _spawn_pod(self, pod_environment: PodEnvironment) -> PodProcess:
        spec = self.spec
        container = {
            "image": self.render(spec.image),
            "command": list(map(self.render, spec.command)),
            "args": list(map(self.render, spec.args)),
            **({"workingDir": self.render(spec.cwd)} if "cwd" in spec.model_fields_set else {}),
        }
        files = {f"{self._paths['dir']}/{name}": text for name, text in self._render_all(spec.files).items()}
        own_namespace = spec.service_account.partition("/")[0] or pod_environment.namespace
        workload = PodWorkload(container, self._render_all(spec.env), files, self.caller.token, own_namespace)
        return await PodProcess.spawn(pod_environment, workload, self._log_path)

    def _render_all(self, texts: Mapping[str, str]) -> dict[str, str]:
        return {name: self.render(text) for name, text in texts.items()}

    def _look_up(self, name: str) -> Any:
        if name == "webhook.port":
            return self.webhook_port
        if name == "webhook.certDir":
            return f"{self._paths['dir']}/{_CERT_DIR}"
        if name.partition(".")[0] != "param":
            return self._paths.get(name) or self._variables.look_up(name)
        return substitute(look_up(name, {"param": self.params}), self._look_up)

    def _write_files(self) -> None:
        folder = Path(self._paths["dir"])
        folder.mkdir(exist_ok=True)
        if self.spec.serves_webhooks:
            self._proxy.authority.issue_into(folder / _CERT_DIR)
        for name, text in self.spec.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(self.render(text), encoding="utf-8")

    async def _watch(self, child: Child | PodProcess) -> None:
        self.status = await child.wait()
        self._proxy.dismiss(self.caller)
        self._proxy.notifier.notify()
