"""Performs the steps of one scenario on one target."""

import time
from contextlib import ExitStack
from functools import partial
from typing import Any

from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.located import place_of
from pytest_schedtest.harness.checks.existence import ExistenceChecker
from pytest_schedtest.harness.checks.invariants import InvariantChecker
from pytest_schedtest.harness.checks.monitor import Monitor, UnmetConditions
from pytest_schedtest.harness.checks.unfired_faults import require_fired
from pytest_schedtest.harness.components.installed_target import InstalledTarget
from pytest_schedtest.harness.components.local_pods import LocalPodRunner
from pytest_schedtest.harness.environment.admission import is_webhook_down
from pytest_schedtest.harness.environment.applier import Applier
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.model.conditions import NO_CHECK, parse_conditions
from pytest_schedtest.harness.model.errors import HarnessError, InapplicableError
from pytest_schedtest.harness.model.formatting import one_line
from pytest_schedtest.harness.model.header import ScenarioHeader
from pytest_schedtest.harness.model.templates import new_manifest
from pytest_schedtest.harness.permit import DRIVERS
from pytest_schedtest.harness.runner.scenario_cleanup import ScenarioCleanup
from pytest_schedtest.harness.state.event_log import StepRecord
from pytest_schedtest.harness.state.resolver import Resolver
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.harness.state.waiter import Waiter
from pytest_schedtest.harness.steps.base import VERBS, StepContext
from pytest_schedtest.harness.steps.reading import WrittenStep, read_steps
from pytest_schedtest.harness.sync.liveness import LivenessChecker
from pytest_schedtest.harness.sync.synchronizer import Progress, Synchronizer
from pytest_schedtest.kube.errors import ApiError
from pytest_schedtest.kube.resources import NAMESPACES


class ScenarioRunner:
    """Runs one scenario: builds its state, checkers and synchronizer, and performs its steps.

    Call `begin` and `set_up`, `perform` for each step, then `finish`. `HarnessSession.end` cleans up.
    """

    def __init__(self, cluster: ClusterContext, installed: InstalledTarget, header: ScenarioHeader) -> None:
        self.cluster, self.installed = cluster, installed
        self.state = state = ScenarioState(cluster, installed, header)
        self.waiter = waiter = Waiter(cluster, installed, state)
        self.invariants = InvariantChecker(cluster, installed, state, waiter)
        self.liveness = LivenessChecker(cluster, installed, state, waiter.deadlines)
        self.sync = Synchronizer(cluster, installed, state, waiter, self.liveness)
        self.local_pods = LocalPodRunner(cluster, installed, state.profiles)
        self.cleanup = ScenarioCleanup(cluster, state, installed.canary)
        self.resolver = Resolver(cluster, installed, state)
        self._existence = ExistenceChecker(cluster, state, self.resolver)
        self.monitor = Monitor(cluster, state, self.resolver, self._existence)
        waiter.health_checks.append(self.local_pods.check)
        driver = None
        if permit := installed.target.permit:
            driver = DRIVERS[permit.driver](cluster, state, waiter, self.sync)
            state.is_held, state.hold_location = driver.is_held, driver.location
            waiter.health_checks.append(driver.check)
        self._context = StepContext(
            cluster=cluster,
            installed=installed,
            state=state,
            waiter=waiter,
            resolver=self.resolver,
            existence=self._existence,
            monitor=self.monitor,
            sync=self.sync,
            applier=Applier(cluster, state.writer),
            permit_driver=driver,
            perform_steps=self.perform_steps,
            set_up=self.set_up,
        )
        self.synchronizes = True
        """Whether to wait for the components before each write. If False, the caller must do that."""
        self.file_place: Place | None = None
        """Where the scenario begins in its YAML file, or None for a Python test."""
        self._exits = ExitStack()

    async def begin(self) -> None:
        """Starts recording changes and requests, and creates the scenario's namespace."""
        cluster, state = self.cluster, self.state
        cluster.cache.listeners.append(state.log.on_change)
        self._exits.callback(cluster.cache.listeners.remove, state.log.on_change)
        state.history.inspector = self.invariants.inspect_bind
        cluster.proxy.record(state.history)
        self._exits.callback(cluster.proxy.record, None)
        self.local_pods.open()
        state.log.listeners.append(self.local_pods.on_event)
        await state.writer.create(new_manifest(NAMESPACES, state.namespaces.own))
        if state.header.controllers:
            state.writer.cleanup.searches_namespaces = True
            await cluster.backend.run_controllers(state.all_controllers)
        if state.header.always is not None:
            await self._watch_always()

    async def set_up(self, namespace: str) -> None:
        """Performs the target's `setup` steps for a new namespace. They are no part of what is judged."""
        state = self.state
        if not state.target.setup:
            return
        writer = state.writer
        before = self._existence.has_checked, set(writer.created), set(writer.altered)
        try:
            with state.namespaces.entered(namespace), state.variables.call("setup", {"namespace": namespace}):
                await self.perform_steps(state.target.setup)
                await self.sync.wait(Progress.DELIVERED)
        except UnmetConditions as failure:
            place = state.log.steps[-1].place
            raise HarnessError(
                f"{place}: the target's setup failed: {failure}, but {failure.happened}"
            ) from None
        self._existence.has_checked, writer.created, writer.altered = before

    async def perform(self, written: WrittenStep) -> Any:
        """Performs a step, and returns the object that it created or found, or a list for many items."""
        steps, place = self.state.log.steps, written.place
        text = f"{written.verb}: {one_line(self.cluster.proxy.redactor.without_data(written.body))}"
        steps.append(StepRecord(len(steps) + 1, text, place, time.monotonic()))
        try:
            self.waiter.check()
            results = []
            for part in written.parts(self.state.variables):
                place = part.place
                results.append(await self._perform_part(part))
        except InputError as error:
            raise InputError(error.problem, error.place or place) from None
        except ApiError as error:
            await self.cluster.check_responds()
            if is_webhook_down(error) and not all(one.running for one in self.installed.webhook_servers()):
                self.waiter.check()
                raise InapplicableError(
                    "it writes while the process that serves a webhook is stopped"
                ) from None
            if is_webhook_down(error):
                servers = " or ".join(one.name for one in self.installed.webhook_servers()) or "its server"
                raise HarnessError(
                    f"{place}: an admission webhook failed, so look at the log of {servers}: {error}"
                ) from None
            raise InputError(
                f"the API server refused this {written.verb}: {error}; correct it", place
            ) from None
        finally:
            self.waiter.interruption = None
        return (
            results if isinstance(written.body, list) and not VERBS[written.verb].takes_list else results[0]
        )

    async def perform_steps(self, steps: list[Any]) -> None:
        """Parses and performs a list of steps in the format of a scenario file."""
        for written in read_steps(steps, None):
            await self.perform(written)

    def admit_test_client(self) -> str:
        """Lets a Python test's own API client use the proxy, and returns its token."""
        self.sync.has_other_writers = True
        self.cluster.agent.resume()
        return self.cleanup.admit_test_client().token

    async def finish(self) -> None:
        """Waits for unfired faults and `always` conditions, then checks that something was tested."""
        faults, began = self.state.faults, time.monotonic()
        await self.sync.wait(Progress.IDLE)
        if self.state.header.always is not None or not faults.all_fired():
            await self.sync.catch_up()
        running = [one for one in self.installed.components.values() if one.running]
        if any(
            not one.caller.up_since and one.name not in self.installed.plain_webhook_servers
            for one in running
        ):
            await self.waiter.until(faults.all_fired, partial(self.waiter.deadlines.due, began))
        self.waiter.check()
        require_fired(self.state, faults.required)
        await self._existence.require_all_existed()
        if self.file_place and not self._existence.has_checked:
            raise InputError(NO_CHECK, self.file_place)

    def stop_recording(self) -> None:
        self._exits.close()

    async def _perform_part(self, part: WrittenStep) -> Any:
        variables = self.state.variables
        variables.used_clock = False
        step = part.parse(variables)
        if self.synchronizes and (write := step.planned_write(self._context)):
            await self.sync.before_write(write)
            if variables.used_clock:
                step = part.parse(variables)  # `${now}` is the moment at which the change is made.
        result = await step.perform(self._context)
        await self.state.writer.wait_until_cached()
        return result

    async def _watch_always(self) -> None:
        state = self.state
        place = place_of(state.header.always)
        conditions = parse_conditions(state.variables.resolve(state.header.always), place, verb="always")
        evaluators = await self.monitor.make_evaluators(conditions, since=state.log.began, allows_none=True)

        def on_update() -> None:
            if not self.waiter.failures and (broken := [one for one in evaluators if not one.holds()]):
                failure = UnmetConditions(broken, "at every moment")
                failure.expected += f" (always, at {place})" if place else ""
                self.waiter.fail(failure)

        self._exits.enter_context(self.monitor.watch(evaluators, on_update))
