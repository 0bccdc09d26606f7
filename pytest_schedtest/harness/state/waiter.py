"""Waits for a scenario's states, and ends the wait early on a crash or another background failure."""

import time
from collections.abc import Callable
from functools import partial

from pytest_schedtest.harness.components.installed_target import InstalledTarget
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.model.errors import Failure, Invariant, Violation
from pytest_schedtest.harness.state.deadlines import Deadlines
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.process.child import describe_exit


class Waiter:
    """Waits with deadlines. A wait raises any crash, broken invariant or broken `always` condition."""

    def __init__(self, cluster: ClusterContext, installed: InstalledTarget, state: ScenarioState) -> None:
        self.deadlines = Deadlines(installed, state.history, state.pods, cluster.scale)
        self.failures: list[Failure] = []
        """The failures found in the background, such as broken invariants and `always` conditions."""
        self.interruption: Failure | None = None
        """A failure that ends the current step at its next wait."""
        self.health_checks: list[Callable[[], None]] = [cluster.check]
        """Functions that raise if the harness can no longer run the scenario."""
        self._notifier = cluster.notifier
        self._installed = installed
        self._allows_crashes = Invariant.NO_CRASH in state.header.waive

    def fail(self, failure: Failure) -> None:
        """Records a failure that no step is waiting for. The next wait raises it."""
        failure.moment = failure.moment or time.monotonic()
        self.failures.append(failure)
        self._notifier.notify()

    def crashes(self) -> list[Failure]:
        return [
            Violation(
                f"{component.name} crashed",
                expected="no crash (invariant no-crash)",
                happened=f"{component.name} {describe_exit(component.status or 0)}",
                invariant=Invariant.NO_CRASH,
            )
            for component in self._installed.long_running()
            if component.crashed and not self._allows_crashes
        ]

    def check(self) -> None:
        """Raises the first harness error, failure or crash that has occurred so far, if any."""
        for health_check in self.health_checks:
            health_check()
        if self.interruption:
            raise self.interruption
        if failures := self.failures or self.crashes():
            raise failures[0]

    async def until(self, reached: Callable[[], object], due: Callable[[], float] | None = None) -> bool:
        """Waits until `reached` is true, and returns False if the deadline passes first.

        `due` gives the deadline, which may move later. The default is that for a component's answer.
        """
        due = due or partial(self.deadlines.due, time.monotonic())

        def checked() -> object:
            self.check()
            return reached()

        while not await self._notifier.until(checked, max(due() - time.monotonic(), 0)):
            if due() <= time.monotonic():
                return False
        return True

    async def within(self, seconds: float, reached: Callable[[], object]) -> bool:
        """Waits until `reached` is true, and returns False if `seconds` pass first."""
        end = time.monotonic() + seconds
        return await self.until(reached, lambda: end)

    async def pass_time(self, seconds: float) -> None:
        """Sleeps for `seconds`. Use it only for back-off, and for behaviour that is itself about time."""
        await self.within(seconds, lambda: False)
