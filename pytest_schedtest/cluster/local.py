"""Runs etcd and kube-apiserver as child processes that no other machine can reach."""

import asyncio
import hashlib
import re
import secrets
from collections.abc import Sequence
from pathlib import Path

import orjson

from pytest_schedtest.cluster.api_settings import ApiSettings, format_switches
from pytest_schedtest.cluster.base import Cluster, ClusterError
from pytest_schedtest.cluster.controllers import ControllerManager
from pytest_schedtest.cluster.daemon import Daemon, probe
from pytest_schedtest.cluster.kubeconfig import write_kubeconfig
from pytest_schedtest.cluster.pki import Authority, signing_key, write_private
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.resources import NAMESPACES, PRIORITY_CLASSES
from pytest_schedtest.kube.versions import Version, VersionRange, parse_version
from pytest_schedtest.process.ports import LOOPBACK, Port, reserve_port
from pytest_schedtest.process.scratch import make_scratch, remove_scratch

_SLOW_HOOKS = ("rbac/bootstrap-roles", "scheduling/bootstrap-system-priority-classes")
# The API server creates some objects in the background, and /readyz does not wait for them all.
_SERVING_PATHS = (
    "/readyz?" + "&".join(f"exclude=poststarthook/{hook}" for hook in _SLOW_HOOKS),
    *(NAMESPACES.path(name=name) for name in ("default", "kube-system", "kube-public")),
)
_READY_PATHS = (
    "/readyz",
    *(PRIORITY_CLASSES.path(name=name) for name in ("system-cluster-critical", "system-node-critical")),
)
_PROGRESS_ON_REQUEST = VersionRange.parse(">=3.4.31, <3.5 || >=3.5.13")
# etcd's sockets are files in the private folder, which is its and the API server's working folder. That takes
# no TLS, and so half the CPU time. etcd wants a port even here.
_ETCD_SOCKET = "etcd.sock:0"
_ETCD_PEER_URL = "unix://etcd-peer.sock:0"


class LocalCluster(Cluster):
    """Runs a control plane with random credentials, and keeps all its files in one scratch folder."""

    disabled_admission = "ServiceAccount,TaintNodesByCondition"
    """The admission plugins to turn off, because each needs a controller that does not run here."""

    def __init__(self, bin_dir: Path, *, is_cached: bool = False) -> None:
        self.bin_dir = bin_dir
        self._is_cached = is_cached
        """Whether the binaries are in schedtest's cache, where they never change, and files can be kept."""
        self._unfinished: Daemon | None = None
        """The API server, until it has created or checked its default objects."""
        self._folder: Path | None = None
        self._ports: list[Port] = []
        self._daemons: list[Daemon] = []
        self._manager: ControllerManager | None = None

    async def start(self) -> None:
        try:
            self._folder = folder = make_scratch("cluster")
            storage = await self._start_etcd(folder)
            await self._start_api_server(folder, storage)
            if self._is_cached:
                digest = hashlib.sha256(str(self.api_settings).encode()).hexdigest()
                self.defaults_file = self.bin_dir / f"defaults-{digest[:16]}.json"
            else:
                await self.finish_starting()
        except BaseException as error:
            await self.stop()
            if isinstance(error, OSError):
                raise ClusterError(f"can't set up the control plane: {error}") from None
            raise

    async def finish_starting(self) -> None:
        if self._unfinished:
            await self._wait_for(self._unfinished, _READY_PATHS)
            self._unfinished = None

    async def stop(self) -> None:
        await asyncio.gather(*(part.stop() for part in self._parts()))
        self._daemons, self._manager, self._unfinished = [], None, None
        while self._ports:
            self._ports.pop().release()
        if self._folder:
            remove_scratch(self._folder)
            self._folder = None

    def fault(self) -> str:
        return "\n".join(filter(None, (part.fault() for part in self._parts())))

    async def run_controllers(self, names: Sequence[str]) -> None:
        if self._manager:
            await self._manager.run(names)
        elif names:
            raise ClusterError("the cluster is not running, so it can't run controllers")

    async def _start_etcd(self, folder: Path) -> dict[str, object]:
        """Starts etcd, and returns the API server's flags that depend on it."""
        flags = {
            "name": "schedtest",
            "data-dir": folder / "etcd",
            "listen-client-urls": f"unix://{_ETCD_SOCKET}",
            "advertise-client-urls": f"unix://{_ETCD_SOCKET}",
            "listen-peer-urls": _ETCD_PEER_URL,
            "initial-advertise-peer-urls": _ETCD_PEER_URL,
            "initial-cluster": f"schedtest={_ETCD_PEER_URL}",
            "unsafe-no-fsync": "true",
            "backend-batch-interval": "1s",  # Each commit rewrites pages of a file that nobody will read.
            "heartbeat-interval": 30,
            "election-timeout": 150,
        }
        etcd = self._daemon("etcd", folder)
        await etcd.spawn(flags)
        # Without etcd's progress reports, WatchList ends a watch with no resource version in a 504.
        reports_progress = _reports_progress(await etcd.read_version())
        await etcd.wait_until((folder / _ETCD_SOCKET).exists)  # A request waits there until etcd is ready.
        defaults = ApiSettings({} if reports_progress else {"WatchList": False})
        return {"etcd-servers": f"unix://{_ETCD_SOCKET}", **(defaults | self.api_settings).flags()}

    async def _start_api_server(self, folder: Path, storage: dict[str, object]) -> None:
        authority = Authority()
        identity = authority.issue(folder / "apiserver.pem")
        account_key = write_private(folder / "service-accounts.pem", signing_key())
        port, token = self._port(), secrets.token_hex(32)
        administrator = f"{token},schedtest,schedtest,system:masters\n"
        flags = {
            **storage,
            "bind-address": LOOPBACK,
            "advertise-address": LOOPBACK,
            "secure-port": port,
            "cert-dir": folder,
            "tls-cert-file": identity,
            "tls-private-key-file": identity,
            "token-auth-file": write_private(folder / "tokens.csv", administrator.encode()),
            "anonymous-auth": "false",
            "authorization-mode": "RBAC",
            "service-account-issuer": "https://kubernetes.default.svc",
            "service-account-key-file": account_key,
            "service-account-signing-key-file": account_key,
            "service-cluster-ip-range": "10.96.0.0/16",
            "allow-privileged": "true",
            "endpoint-reconciler-type": "none",  # The default refuses a loopback address.
            "enable-priority-and-fairness": "false",
            "disable-admission-plugins": self.disabled_admission,
        }
        self.endpoint = Endpoint(f"https://{LOOPBACK}:{port}", authority.client_context(), token)
        self._unfinished = server = self._daemon("kube-apiserver", folder)
        await server.spawn(flags)
        await self._wait_for(server, _SERVING_PATHS)
        self.version = _release(await asyncio.to_thread(probe, self.endpoint, "/version"))
        self.kubeconfig = folder / "admin.kubeconfig"
        write_kubeconfig(self.kubeconfig, url=self.endpoint.url, authority=authority.pem, token=token)
        access = {
            "kubeconfig": self.kubeconfig,
            "feature-gates": format_switches(self.api_settings.feature_gates),
            "service-account-private-key-file": account_key,
            "root-ca-file": write_private(folder / "ca.pem", authority.pem),
        }
        self._manager = ControllerManager(self.bin_dir, folder, access, self._report_fault)

    def _parts(self) -> Sequence[Daemon | ControllerManager]:
        return [*self._daemons, self._manager] if self._manager else self._daemons

    async def _wait_for(self, server: Daemon, paths: Sequence[str]) -> None:
        await server.wait_until(lambda: bool(self.fault()) or all(probe(self.endpoint, p) for p in paths))
        if fault := self.fault():
            raise ClusterError(fault)

    def _port(self) -> int:
        self._ports.append(reserve_port())
        return self._ports[-1].number

    def _daemon(self, name: str, folder: Path) -> Daemon:
        self._daemons.append(Daemon(self.bin_dir.absolute() / name, folder, self._report_fault))
        return self._daemons[-1]


def _reports_progress(output: str) -> bool:
    """Returns whether the API server will ask this version of etcd for the progress of a watch."""
    found = re.search(r"etcd Version: (\d+\.\d+\.\d+)", output)
    return bool(found and parse_version(found[1]) in _PROGRESS_ON_REQUEST)


def _release(reply: bytes) -> Version:
    try:
        return parse_version(orjson.loads(reply)["gitVersion"])
    except (ValueError, KeyError):
        raise ClusterError(
            f"kube-apiserver did not tell its release: /version gave {reply[:200]!r}"
        ) from None
