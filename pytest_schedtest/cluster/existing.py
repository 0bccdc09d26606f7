"""A cluster that is there already, and that others use."""

from collections.abc import Callable
from pathlib import Path

from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.cluster.binaries import OLDEST_RELEASE
from pytest_schedtest.cluster.shared.lock import Lock
from pytest_schedtest.cluster.shared.sweep import Sweep
from pytest_schedtest.cluster.shared.tenancy import Tenancy
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.versions import format_version, parse_version

CLEANUP = "schedtest cleanup --kubeconfig=FILE"


class ExistingCluster(Tenancy):
    """`release` is the one that the user takes it for, if any."""

    def __init__(  # noqa: PLR0913
        self,
        kubeconfig: Path,
        endpoint: Endpoint,
        *,
        release: str | None,
        bin_dir: Path | None,
        scale: float,
        say: Callable[[str], None],
    ) -> None:
        super().__init__(bin_dir)
        self.kubeconfig = kubeconfig
        self.endpoint = endpoint
        self._release = parse_version(release) if release else ()
        self._scale = scale
        self._say = say
        self._lock: Lock | None = None

    async def start(self) -> None:
        try:
            client = await self._connect(self.endpoint)
            self._check_release()
            lock = Lock(client, self.run, self._scale)
            await lock.acquire()
            self._lock = lock
            self._spawn(self._keep(lock))
            await self._move_in(client, strict=True)
        except KubeError as error:
            raise ClusterError(f"can't use the cluster of {self.kubeconfig}: {error}") from None

    async def stop(self) -> None:
        lock, self._lock = self._lock, None
        try:
            if lock and self._client:
                await self._end_tasks(self._tasks[1:])
                try:
                    left = ", ".join(await Sweep(self._client, self.run, self._scale).run())
                except KubeError as error:
                    left = f"objects ({error})"
                if left:
                    self._say(f"could not remove {left}; run `{CLEANUP}`")
                await self._end_tasks(self._tasks)
                await lock.release()
        finally:
            await self._disconnect()

    def _check_release(self) -> None:
        actual = f"the cluster is Kubernetes {format_version(self.version)}"
        if self.version < OLDEST_RELEASE:
            raise ClusterError(f"{actual}; use one of {format_version(OLDEST_RELEASE)} or later")
        if self.version[: len(self._release)] != self._release:
            raise ClusterError(f"{actual}, not {format_version(self._release)}; drop --schedtest-k8s")

    async def _keep(self, lock: Lock) -> None:
        self._break(await lock.keep())
