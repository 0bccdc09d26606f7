"""A local control plane that starts while the rest of schedtest is imported and the suites are read."""

import asyncio
from contextlib import suppress

import pytest

from pytest_schedtest.cluster.binaries import find_binaries, is_cached
from pytest_schedtest.cluster.envtest import assets_folder
from pytest_schedtest.cluster.local import LocalCluster
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.harness.loop import LoopThread
from pytest_schedtest.kube.process_state import take_copy
from pytest_schedtest.plugin.options import is_only_looking, value_of

_HEAD_START = pytest.StashKey[tuple[LoopThread, LocalCluster]]()


class _EarlyCluster(LocalCluster):
    """`start` only waits for what `begin` has begun, and raises its error."""

    _starting: asyncio.Task[None]

    def begin(self) -> None:
        self._starting = asyncio.create_task(super().start(), name="start the cluster")

    async def start(self) -> None:
        await self._starting

    async def stop(self) -> None:
        if self._starting is not asyncio.current_task():
            self._starting.cancel()
            await asyncio.gather(self._starting, return_exceptions=True)
        await super().stop()


def take_head_start(config: pytest.Config) -> None:
    """Only where whole suites will run in this process, on binaries that need no download."""
    is_controller = config.getoption("tx", default=None) and not hasattr(config, "workerinput")
    if is_controller or is_only_looking(config) or config.args_source is pytest.Config.ArgsSource.ARGS:
        return
    has_own = value_of(config, "bin-dir") or assets_folder()
    if has_own or value_of(config, "cluster") not in (None, "local"):
        return
    with suppress(InputError):  # It is reported with the other options.
        if is_cached(release := str(value_of(config, "k8s") or "")):
            config.add_cleanup(take_copy())
            cluster, loop = _EarlyCluster(find_binaries(release, None)), LoopThread()
            config.stash[_HEAD_START] = loop, cluster
            config.add_cleanup(lambda: _give_up(config))
            loop.call(cluster.begin)


def claim_head_start(config: pytest.Config) -> tuple[LoopThread, LocalCluster] | None:
    """The caller must stop both."""
    if taken := config.stash.get(_HEAD_START, None):
        del config.stash[_HEAD_START]
    return taken


def _give_up(config: pytest.Config) -> None:
    if taken := claim_head_start(config):
        loop, cluster = taken
        try:
            loop.run(cluster.stop())
        finally:
            loop.close()
