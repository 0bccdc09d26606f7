"""Runs scenarios on a cluster that already exists, and that other people may use."""

from collections.abc import Callable
from pathlib import Path

from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.cluster.binaries import OLDEST_RELEASE
from pytest_schedtest.cluster.shared.cleanup import RunCleanup
from pytest_schedtest.cluster.shared.cluster import SharedCluster
from pytest_schedtest.cluster.shared.lock import RunLock
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.tasks import cancel_and_wait
from pytest_schedtest.kube.versions import format_version, is_release, parse_version


class ExistingCluster(SharedCluster):
    """Locks a user's cluster for one test run, then cleans up. `release` is the expected version, if any."""

    takes_api_settings = False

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
        super().__init__(bin_dir, scale, say)
        self.kubeconfig = kubeconfig
        self.endpoint = endpoint
        self._release = parse_version(release) if release else ()
        self._lock: RunLock | None = None

    async def start(self) -> None:
        try:
            client = await self._connect(self.endpoint)
            self._check_release()
            lock = RunLock(client, self.run, self._scale)
            await lock.acquire()
            self._lock = lock
            self._spawn(self._hold_lock(lock))
            await self._set_up_isolation(client, strict=True)
        except KubeError as error:
            raise ClusterError(f"can't use the cluster of {self.kubeconfig}: {error}") from None

    async def stop(self) -> None:
        lock, self._lock = self._lock, None
        try:
            if lock and self._client:
                await cancel_and_wait(self._tasks[1:])  # The first task keeps the lock during the clean-up.
                try:
                    left = ", ".join(await RunCleanup(self._client, self.run, self._scale).run())
                except KubeError as error:
                    left = f"objects ({error})"
                if left:
                    self._say(f"could not remove {left}; run `schedtest cleanup --kubeconfig=FILE`")
                await cancel_and_wait(self._tasks)
                await lock.release()
        finally:
            await self._disconnect()

    def _check_release(self) -> None:
        actual = f"the cluster is Kubernetes {format_version(self.version)}"
        if self.version < OLDEST_RELEASE:
            raise ClusterError(f"{actual}; use one of {format_version(OLDEST_RELEASE)} or later")
        if not is_release(self.version, self._release):
            raise ClusterError(f"{actual}, not {format_version(self._release)}; drop --schedtest-k8s")

    async def _hold_lock(self, lock: RunLock) -> None:
        self._fail(await lock.keep())
