"""The entry to the harness: one cluster, and one target on it, for any number of scenarios."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from pytest_schedtest.cluster.api_settings import ApiSettings, format_switches
from pytest_schedtest.cluster.base import Cluster
from pytest_schedtest.files.variables import as_text
from pytest_schedtest.harness.components.installed_target import InstalledTarget
from pytest_schedtest.harness.environment.api_settings import require_api_settings
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.environment.controllers import require_controllers
from pytest_schedtest.harness.model.device_versions import device_settings
from pytest_schedtest.harness.model.errors import (
    CANNOT_JUDGE,
    RUN_ERRORS,
    SCENARIO_EXCEPTIONS,
    Failure,
    HarnessError,
    InapplicableError,
    NotStartedError,
    StartProblem,
    UnsupportedError,
)
from pytest_schedtest.harness.model.header import ScenarioHeader
from pytest_schedtest.harness.model.stopwatch import Stopwatch
from pytest_schedtest.harness.runner.scenario_runner import ScenarioRunner
from pytest_schedtest.harness.session.supervisor import LateProblem, ProcessSupervisor
from pytest_schedtest.kube.redactor import Redactor
from pytest_schedtest.kube.versions import Version
from pytest_schedtest.target.model import Target


def _describe(settings: ApiSettings) -> str:
    return f"the cluster with {settings}" if settings.flags() else "the cluster"


def _require_gates_reach(target: Target, needed: ApiSettings, release: Version) -> None:
    """Raises InapplicableError if the scheduler would lack a part of the device API that the cluster has."""
    if gates := format_switches(target.gates_not_passed_on(needed.feature_gates)):
        raise InapplicableError(
            f"its scheduler needs {gates}, and {target.name} does not use ${{featureGates}}"
        )
    built_on = target.built_on or release
    if built_on[:2] != release[:2] and (needed | device_settings(built_on)).feature_gates:
        raise InapplicableError(
            f"it needs an unstable part of the device API, and {target.name} is built on another release"
        )


class HarnessSession:
    """Starts the cluster and target on first use, and replaces broken ones. A failed start is final."""

    def __init__(
        self,
        make_cluster: Callable[[], Cluster],
        *,
        scale: float = 1,
        fresh: bool = False,
        api_settings: ApiSettings | None = None,
    ) -> None:
        self.stopwatch = Stopwatch()
        self._api_settings = api_settings or ApiSettings()
        """The settings from the user's options, which override a target's."""
        self._make_cluster = make_cluster
        self._scale = scale
        self._fresh = fresh
        self._cluster: ClusterContext | None = None
        self._opening: asyncio.Task[ClusterContext] | None = None
        self._supervisor: ProcessSupervisor | None = None
        self._start_failures: dict[object, NotStartedError] = {}
        """The errors of failed starts, by the cluster's description, or the target with or without params."""
        self._late_problems: list[LateProblem] = []

    @property
    def redactor(self) -> Redactor:
        return self._cluster.proxy.redactor if self._cluster else Redactor()

    def open_early(self, backend: Cluster) -> None:
        """Opens a cluster in the background. If it does not start, the first scenario says so."""
        self._opening = asyncio.create_task(
            ClusterContext.open(backend, self._scale, self.stopwatch), name="open the cluster"
        )

    async def begin(self, header: ScenarioHeader, target: Target, *, fresh: bool = False) -> ScenarioRunner:
        """Starts a scenario and returns its runner. With `fresh`, the components get new processes.

        Raises UnsupportedError, or one of `RUN_ERRORS`, if the scenario can't start.
        """
        with self.stopwatch.phase("start_up"):
            return await self._begin(header, target, fresh=fresh)

    async def _begin(self, header: ScenarioHeader, target: Target, *, fresh: bool) -> ScenarioRunner:
        if lack := header.lack_in_target(target):
            raise lack
        params = {**target.params, **header.params}
        settings = await self._settings_for(header, target)
        on_cluster = (target.name, str(settings))
        with_params = (*on_cluster, as_text(params))
        for key in (_describe(settings), on_cluster, with_params):
            if key in self._start_failures:
                raise replace(self._start_failures[key], detail="", is_repeat=True)
        await self.check_processes()
        cluster = await self._open_cluster(settings)
        self._require_applicable(header, cluster)
        if cluster.ownership and any(spec.serves_webhooks for spec in target.components.values()):
            raise UnsupportedError(f"the target {target.name} serves webhooks, which takes the local cluster")
        await require_api_settings(cluster, settings)
        await require_controllers(cluster, [*header.controllers, *target.controllers])
        supervisor = await self._install(cluster, target, settings)
        try:
            await supervisor.prepare(params, fresh=self._fresh or fresh)
        except NotStartedError as error:
            may_be_params = header.params or supervisor.installed.passed_readiness
            self._start_failures[with_params if may_be_params else on_cluster] = error
            raise
        await cluster.backend.finish_starting()
        runner = ScenarioRunner(cluster, supervisor.installed, header)
        try:
            await runner.begin()
            await runner.set_up(runner.state.namespaces.own)
        except SCENARIO_EXCEPTIONS as error:
            await self.end(runner, reuse_processes=not target.setup)
            if isinstance(error, Failure):
                raise HarnessError(f"the target's setup failed: {error.happened}") from None
            raise
        return runner

    async def end(self, runner: ScenarioRunner, *, reuse_processes: bool) -> None:
        """Cleans up after a scenario. If that fails, the next scenario gets a new cluster."""
        if self._supervisor:
            await self._clean_up(self._supervisor.clean_up_after(runner, reuse=reuse_processes))

    async def check_processes(self) -> None:
        """Checks that the last scenario's processes still work. Call it after a run's last scenario too."""
        if self._supervisor:
            await self._clean_up(self._supervisor.check_processes())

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
                await supervisor.installed.uninstall(is_cluster_kept=False)
        finally:
            if cluster:
                await cluster.close()

    async def _settings_for(self, header: ScenarioHeader, target: Target) -> ApiSettings:
        """Returns the settings of the API server for a scenario. Raises UnsupportedError."""
        of_run, needed = target.api_settings | self._api_settings, header.api_settings
        uses_devices = "devices" in header.requires
        # A release may not start at all with a gate that it lacks, so its version must be known first.
        if uses_devices or (header.k8s and of_run | needed != of_run):
            if failure := self._start_failures.get(_describe(of_run)):
                raise replace(failure, detail="", is_repeat=True)
            cluster = self._cluster or await self._open_cluster(of_run)
            self._require_applicable(header, cluster)
            if uses_devices:
                needed = device_settings(cluster.backend.version) | needed
                _require_gates_reach(target, needed, cluster.backend.version)
        if conflict := ", ".join(needed.contradicted_by(of_run)):
            raise UnsupportedError(f"it needs {conflict}, and the options or the target set the opposite")
        return of_run | needed

    @staticmethod
    def _require_applicable(header: ScenarioHeader, cluster: ClusterContext) -> None:
        if lack := header.lack_in_cluster(cluster.backend.version, is_local=not cluster.ownership):
            raise lack

    async def _clean_up(self, work: Awaitable[None]) -> None:
        with self.stopwatch.phase("clean_up"):
            try:
                await work
            except RUN_ERRORS:
                await self.close()

    async def _open_cluster(self, settings: ApiSettings) -> ClusterContext:
        """Returns a working cluster. One whose API server was started with other settings is replaced."""
        if self._opening and settings.flags():
            await self.close()
        if cluster := self._cluster:
            has_other_settings = (
                cluster.backend.takes_api_settings and cluster.backend.api_settings != settings
            )
            if has_other_settings or cluster.is_broken():
                await self.close()
        if self._cluster is None:
            try:
                opening, self._opening = self._opening, None
                self._cluster = await (opening or self._start_cluster(settings))
            except RUN_ERRORS as error:
                subject, (reason, _, detail) = _describe(settings), str(error).partition("\n")
                self._start_failures[subject] = NotStartedError(subject, StartProblem.CLUSTER, reason, detail)
                raise self._start_failures[subject] from None
        return self._cluster

    async def _start_cluster(self, settings: ApiSettings) -> ClusterContext:
        backend = self._make_cluster()
        backend.api_settings = settings
        return await ClusterContext.open(backend, self._scale, self.stopwatch)

    async def _install(
        self, cluster: ClusterContext, target: Target, settings: ApiSettings
    ) -> ProcessSupervisor:
        if self._supervisor and self._supervisor.installed.target is not target:
            installed, self._supervisor = self._supervisor.installed, None
            await installed.uninstall(is_cluster_kept=True)
        if self._supervisor is None:
            installed = InstalledTarget(cluster, target, settings.feature_gates)
            self._supervisor = ProcessSupervisor(cluster, installed, self._late_problems.append)
            try:
                await installed.install()
            except CANNOT_JUDGE as error:  # No scenario may run on a target that is half installed.
                await cluster.check_responds()
                failure = NotStartedError(f"the target {target.name}", StartProblem.OTHER, str(error))
                self._start_failures[target.name, str(settings)] = failure
                raise failure from None
        return self._supervisor
