"""Runs kube-controller-manager with only the controllers that a scenario or a target names."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.cluster.cache import is_program
from pytest_schedtest.cluster.daemon import Daemon, probe
from pytest_schedtest.cluster.pki import Authority
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.process.ports import LOOPBACK, Port, reserve_port

_ALIASES = {
    "attachdetach": "persistentvolume-attach-detach-controller",
    "bootstrapsigner": "bootstrap-signer-controller",
    "cloud-node-lifecycle": "cloud-node-lifecycle-controller",
    "clusterrole-aggregation": "clusterrole-aggregation-controller",
    "cronjob": "cronjob-controller",
    "csrapproving": "certificatesigningrequest-approving-controller",
    "csrcleaner": "certificatesigningrequest-cleaner-controller",
    "csrsigning": "certificatesigningrequest-signing-controller",
    "daemonset": "daemonset-controller",
    "deployment": "deployment-controller",
    "disruption": "disruption-controller",
    "endpoint": "endpoints-controller",
    "endpointslice": "endpointslice-controller",
    "endpointslicemirroring": "endpointslice-mirroring-controller",
    "ephemeral-volume": "ephemeral-volume-controller",
    "garbagecollector": "garbage-collector-controller",
    "horizontalpodautoscaling": "horizontal-pod-autoscaler-controller",
    "job": "job-controller",
    "legacy-service-account-token-cleaner": "legacy-serviceaccount-token-cleaner-controller",
    "namespace": "namespace-controller",
    "nodeipam": "node-ipam-controller",
    "nodelifecycle": "node-lifecycle-controller",
    "persistentvolume-binder": "persistentvolume-binder-controller",
    "persistentvolume-expander": "persistentvolume-expander-controller",
    "podgc": "pod-garbage-collector-controller",
    "pv-protection": "persistentvolume-protection-controller",
    "pvc-protection": "persistentvolumeclaim-protection-controller",
    "replicaset": "replicaset-controller",
    "replicationcontroller": "replicationcontroller-controller",
    "resource-claim-controller": "resourceclaim-controller",
    "resourcequota": "resourcequota-controller",
    "root-ca-cert-publisher": "root-ca-certificate-publisher-controller",
    "route": "node-route-controller",
    "service": "service-lb-controller",
    "serviceaccount": "serviceaccount-controller",
    "serviceaccount-token": "serviceaccount-token-controller",
    "statefulset": "statefulset-controller",
    "storage-version-gc": "storageversion-garbage-collector-controller",
    "tokencleaner": "token-cleaner-controller",
    "ttl": "ttl-controller",
    "ttl-after-finished": "ttl-after-finished-controller",
}
_WITHOUT_ALIAS = (
    "device-taint-eviction-controller",
    "kube-apiserver-serving-clustertrustbundle-publisher-controller",
    "podcertificaterequest-cleaner-controller",
    "podgroup-protection-controller",
    "resourcepoolstatusrequest-controller",
    "selinux-warning-controller",
    "service-cidr-controller",
    "storage-version-migrator-controller",
    "taint-eviction-controller",
    "validatingadmissionpolicy-status-controller",
    "volumeattributesclass-protection-controller",
)

CONTROLLERS = frozenset({*_ALIASES, *_ALIASES.values(), *_WITHOUT_ALIAS})
"""Every name that `--controllers` accepts on some release from 1.29 to 1.37."""

GARBAGE_COLLECTOR = _ALIASES["garbagecollector"]


_PASSED_CHECK = re.compile(rb"^\[\+\](\S+) ok", re.MULTILINE)
_SKIPPED = re.compile(r'(?:[Ss]kipping|disabled by a feature gate).* controller="([^"]+)"')
_OWN_CHECKS = {b"ping", b"log", b"leaderElection"}
_START_LINES = 1000


def loop_name(name: str) -> str:
    return _ALIASES.get(name, name)


class ControllerManager:
    """Runs at most one kube-controller-manager. `access` has the flags that connect to the API server."""

    def __init__(
        self, bin_dir: Path, folder: Path, access: Mapping[str, object], on_death: Callable[[], None]
    ) -> None:
        self._program = bin_dir.absolute() / "kube-controller-manager"
        self._folder = folder
        self._access = access
        self._daemon = Daemon(self._program, folder, on_death)
        self._names: frozenset[str] = frozenset()
        self._port: Port | None = None

    async def run(self, names: Sequence[str]) -> None:
        """Runs exactly the named controllers. A healthy process that already runs them is kept."""
        if names and frozenset(map(loop_name, names)) == self._names and not self.fault():
            return
        await self.stop()
        if not names:
            return
        try:
            await self._start(names)
        except BaseException:
            await self.stop()
            raise
        self._names = frozenset(map(loop_name, names))

    async def stop(self) -> None:
        self._names = frozenset()
        await self._daemon.stop()
        if self._port:
            self._port.release()
            self._port = None

    def fault(self) -> str:
        return self._daemon.fault()

    async def _start(self, names: Sequence[str]) -> None:
        if not is_program(self._program):
            raise ClusterError(
                f"`controllers` needs {self._program}, which is missing; put it there, "
                "or leave --schedtest-bin-dir and KUBEBUILDER_ASSETS unset to have the binaries downloaded"
            )
        authority = Authority()
        identity = authority.issue(self._folder / "controller-manager.pem")
        self._port = reserve_port()
        flags = {
            **self._access,
            "controllers": ",".join(names),
            "leader-elect": "false",
            "kube-api-qps": 10_000,
            "kube-api-burst": 10_000,
            "bind-address": LOOPBACK,
            "secure-port": self._port.number,
            "tls-cert-file": identity,
            "tls-private-key-file": identity,
            "flex-volume-plugin-dir": self._folder / "volume-plugins",  # It would create one under /usr.
        }
        endpoint = Endpoint(f"https://{LOOPBACK}:{self._port.number}", authority.client_context())
        loops = set(map(loop_name, names))
        await self._daemon.start(flags, lambda: _has_started(endpoint) or bool(loops & self._skipped()))
        if skipped := loops & self._skipped():
            raise ClusterError(
                f"kube-controller-manager does not run {', '.join(sorted(skipped))} here: that takes a "
                "feature gate, a cloud or settings that this cluster lacks; remove it from `controllers`"
            )

    def _skipped(self) -> set[str]:
        """Returns the controllers that kube-controller-manager skipped, which only its log shows."""
        lines = self._daemon.child.log.tail(_START_LINES) if self._daemon.child else []
        return {name for line in lines for name in _SKIPPED.findall(line)}


def _has_started(endpoint: Endpoint) -> bool:
    """Returns whether all controllers have started. /healthz passes earlier, but lists none until then."""
    return bool(set(_PASSED_CHECK.findall(probe(endpoint, "/healthz?verbose"))) - _OWN_CHECKS)
