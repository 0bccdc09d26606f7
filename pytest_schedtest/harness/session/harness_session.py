"""The entry to the harness: one cluster, and one target on it, for any number of scenarios."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from pytest_schedtest.cluster.base import Cluster
from pytest_schedtest.files.variables import as_text
from pytest_schedtest.harness.components.installed_target import InstalledTarget
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.environment.controllers import require_controllers
from pytest_schedtest.harness.model.errors import (
    CANNOT_JUDGE,
    RUN_ERRORS,
    NotStartedError,
    StartProblem,
)
from pytest_schedtest.harness.model.header import ScenarioHeader
from pytest_schedtest.harness.runner.scenario_runner import ScenarioRunner
from pytest_schedtest.harness.session.supervisor import LateProblem, ProcessSupervisor
from pytest_schedtest.kube.redactor import Redactor
from pytest_schedtest.target.model import Target

_CLUSTER = "the cluster"


class HarnessSession:
    """Starts the cluster and target on first use, and replaces broken ones. A failed start is final."""

    def __init__(self, make_cluster: Callable[[], Cluster], *, scale: float = 1, fresh: bool = False) -> None:
        self._make_cluster = make_cluster
        self._scale = scale
        self._fresh = fresh
        self._cluster: ClusterContext | None = None
        self._opening: asyncio.Task[ClusterContext] | None = None
        self._supervisor: ProcessSupervisor | None = None
        self._start_failures: dict[object, NotStartedError] = {}
        """The errors of failed starts, keyed by `_CLUSTER`, a target's name, or its name and params."""
        self._late_problems: list[LateProblem] = []

    @property
    def redactor(self) -> Redactor:
        return self._cluster.proxy.redactor if self._cluster else Redactor()

    def open_early(self, backend: Cluster) -> None:
        """Opens a cluster in the background. If it does not start, the first scenario says so."""
        self._opening = asyncio.create_task(
            ClusterContext.open(backend, self._scale), name="open the cluster"
        )

    async def begin(self, header: ScenarioHeader, target: Target, *, fresh: bool = False) -> ScenarioRunner:
        """Starts a scenario and returns its runner. With `fresh`, the components get new processes.

        Raises UnsupportedError, or one of `RUN_ERRORS`, if the scenario can't start.
        """
        if lack := header.lack_in_target(target):
            raise lack
        params = {**target.params, **header.params}
        with_params = (target.name, as_text(params))
        for key in (_CLUSTER, target.name, with_params):
            if key in self._start_failures:
                raise replace(self._start_failures[key], detail="", is_repeat=True)
        await self.check_processes()
        cluster = await self._open_cluster()
        if lack := header.lack_in_cluster(cluster.backend.version, is_local=not cluster.ownership):
            raise lack
        await require_controllers(cluster, header.controllers)
        supervisor = await self._install(cluster, target)
        try:
            await supervisor.prepare(params, fresh=self._fresh or fresh)
        except NotStartedError as error:
            may_be_params = header.params or supervisor.installed.passed_readiness
            self._start_failures[with_params if may_be_params else target.name] = error
            raise
        runner = ScenarioRunner(cluster, supervisor.installed, header)
        try:
            await runner.begin()
        except RUN_ERRORS:
            await self.end(runner, reuse_processes=True)
            raise
        return runner

    async def end(self, runner: ScenarioRunner, *, reuse_processes: bool) -> None:
        """Cleans up after a scenario. If that fails, the next scenario gets a new cluster."""
        if self._supervisor:
            await self._close_on_error(self._supervisor.clean_up_after(runner, reuse=reuse_processes))

    async def check_processes(self) -> None:
        """Checks that the last scenario's processes still work. Call it after a run's last scenario too."""
        if self._supervisor:
            await self._close_on_error(self._supervisor.check_processes())

    def take_late_problems(self) -> list[LateProblem]:
        """Returns the crashes and hangs between scenarios that were found since the last call."""
        taken = self._late_problems.copy()
        self._late_problems.clear()
        return taken

    def note_failure(self) -> str:
        """Tells the cluster that a test has failed. Returns where it will keep its own logs, if it does."""
        return self._cluster.backend.note_failure() if self._cluster else ""

    async def close(self) -> None:
        opening, self._opening = self._opening, None
        if opening:
            opening.cancel()
            with suppress(asyncio.CancelledError, *RUN_ERRORS):
                self._cluster = await opening
        cluster, supervisor, self._cluster, self._supervisor = self._cluster, self._supervisor, None, None
        try:
            if supervisor:
                await supervisor.installed.stop_all(delete_leases=False)
        finally:
            if cluster:
                await cluster.close()

    async def _close_on_error(self, work: Awaitable[None]) -> None:
        try:
            await work
        except RUN_ERRORS:
            await self.close()

    async def _open_cluster(self) -> ClusterContext:
        if self._cluster and self._cluster.is_broken():
            await self.close()
        if self._cluster is None:
            try:
                opening, self._opening = self._opening, None
                self._cluster = await (opening or ClusterContext.open(self._make_cluster(), self._scale))
            except RUN_ERRORS as error:
                reason, _, detail = str(error).partition("\n")
                self._start_failures[_CLUSTER] = NotStartedError(
                    _CLUSTER, StartProblem.CLUSTER, reason, detail
                )
                raise self._start_failures[_CLUSTER] from None
        return self._cluster

    async def _install(self, cluster: ClusterContext, target: Target) -> ProcessSupervisor:
        if self._supervisor and self._supervisor.installed.target is not target:
            installed, self._supervisor = self._supervisor.installed, None
            await installed.stop_all()
            await installed.writer.cleanup.undo()
        if self._supervisor is None:
            installed = InstalledTarget(cluster, target)
            self._supervisor = ProcessSupervisor(cluster, installed, self._late_problems.append)
            try:
                await installed.install()
            except CANNOT_JUDGE as error:  # No scenario may run on a target that is half installed.
                await cluster.check_responds()
                failure = NotStartedError(f"the target {target.name}", StartProblem.OTHER, str(error))
                self._start_failures[target.name] = failure
                raise failure from None
        return self._supervisor
