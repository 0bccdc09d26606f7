"""Starts a local control plane while the rest of schedtest is imported and the suites are read."""

import asyncio
from contextlib import suppress

import pytest

from pytest_schedtest.cluster.binaries import find_binaries, is_cached
from pytest_schedtest.cluster.envtest import assets_folder
from pytest_schedtest.cluster.local import LocalCluster
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.harness.session.loop_thread import LoopThread
from pytest_schedtest.kube.process_state import take_copy
from pytest_schedtest.plugin.options import is_only_looking, value_of

_EARLY_CLUSTER = pytest.StashKey[tuple[LoopThread, LocalCluster]]()


class _EarlyCluster(LocalCluster):
    """A cluster that starts in the background. `start` waits for that to finish, and raises its error."""

    _starting: asyncio.Task[None]

    def start_in_background(self) -> None:
        self._starting = asyncio.create_task(super().start(), name="start the cluster")

    async def start(self) -> None:
        await self._starting

    async def stop(self) -> None:
        if self._starting is not asyncio.current_task():
            self._starting.cancel()
            await asyncio.gather(self._starting, return_exceptions=True)
        await super().stop()


def start_early_cluster(config: pytest.Config) -> None:
    """Starts the cluster if whole suites will run in this process, on binaries that need no download."""
    is_controller = config.getoption("tx", default=None) and not hasattr(config, "workerinput")
    if is_controller or is_only_looking(config) or config.args_source is pytest.Config.ArgsSource.ARGS:
        return
    has_own_binaries = value_of(config, "bin-dir") or assets_folder()
    if has_own_binaries or value_of(config, "cluster") not in (None, "local"):
        return
    with suppress(InputError):  # A bad release is reported later, with the other options.
        if is_cached(release := str(value_of(config, "k8s") or "")):
            config.add_cleanup(take_copy())
            cluster, loop = _EarlyCluster(find_binaries(release, None), is_cached=True), LoopThread()
            config.stash[_EARLY_CLUSTER] = loop, cluster
            config.add_cleanup(lambda: _stop_if_unused(config))
            loop.call(cluster.start_in_background)


def take_early_cluster(config: pytest.Config) -> tuple[LoopThread, LocalCluster] | None:
    """Hands over the event loop and the cluster that were started early, if any. The caller stops both."""
    if taken := config.stash.get(_EARLY_CLUSTER, None):
        del config.stash[_EARLY_CLUSTER]
    return taken


def _stop_if_unused(config: pytest.Config) -> None:
    if taken := take_early_cluster(config):
        loop, cluster = taken
        try:
            loop.run(cluster.stop())
        finally:
            loop.close()
