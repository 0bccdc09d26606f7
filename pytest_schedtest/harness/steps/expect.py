"""The steps `expect` and `stays`, which check conditions and change nothing."""

import time
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, Self

from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.scalars import format_duration
from pytest_schedtest.harness.checks.monitor import Evaluators, UnmetConditions
from pytest_schedtest.harness.components.metrics import count_attempts
from pytest_schedtest.harness.model.conditions import Condition, parse_conditions
from pytest_schedtest.harness.model.errors import Failure, InapplicableError
from pytest_schedtest.harness.model.variables import VariableScope
from pytest_schedtest.harness.steps.base import Step, StepContext
from pytest_schedtest.harness.steps.facts import StepFacts, facts_of
from pytest_schedtest.harness.sync.synchronizer import Progress
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.target.model import Target


class Check(Step):
    """The base of the steps that take a list of conditions."""

    takes_list = True
    write = None
    forms = (Condition,)

    _conditions: list[Condition]

    @classmethod
    def parse(cls, body: Any, scope: VariableScope, place: Place | None) -> Self:
        return cls.of(parse_conditions(scope.resolve(body, place), place, verb=cls.verb))

    @classmethod
    def of(cls, conditions: list[Condition]) -> Self:
        step = cls()
        step._conditions = conditions
        return step

    def facts(self) -> StepFacts:
        return facts_of(self._conditions)

    async def perform(self, context: StepContext, /) -> Any:
        try:
            found = await self.observe(context)
        except Failure:
            context.existence.require_reachable(self._conditions)
            raise
        context.sync.note_check_ended()
        for condition, obj in zip((c for c in self._conditions if not c.attempts), found, strict=True):
            context.save(condition.as_, obj)
        return found[0] if len(found) == 1 else found

    @abstractmethod
    async def observe(self, context: StepContext) -> list[Obj | None]:
        """Returns the first object that satisfied each condition. Raises Failure if one does not hold."""

    async def _confirm_holds(self, context: StepContext) -> None:
        for condition in self._conditions:
            if condition.is_ == "held":
                await context.sync.wait(Progress.CACHED)
                driver = context.permit
                await driver.confirm_holds(
                    (await context.resolver.select(condition)).among(context.state.pods)
                )


class Expect(Check):
    """Waits for conditions to be true together, up to a deadline."""

    verb = "expect"

    async def observe(self, context: StepContext) -> list[Obj | None]:
        conditions, waiter, sync = self._conditions, context.waiter, context.sync
        await self._confirm_holds(context)
        began = time.monotonic()
        within = max((c.within for c in conditions if c.within is not None), default=None)

        def due() -> float:
            return waiter.deadlines.due(began) if within is None else began + within * context.cluster.scale

        # Starting a pod is an update, which could wake a scheduler that has missed the real trigger.
        await sync.wait(Progress.CACHED, start_pods=not all(c.is_about_placement for c in conditions))
        evaluators = await context.monitor.make_evaluators(conditions, since=sync.window_start)
        bounded = [one for one in evaluators if one.condition.has_upper_bound]
        found: list[Obj | None] | None = None

        def on_update() -> None:
            nonlocal found
            if found is None and all(one.holds() for one in evaluators):
                found = [one.found() for one in evaluators]
            lost = [one for one in (evaluators if found is None else bounded) if one.is_lost()]
            if lost and not waiter.interruption:
                waiter.interruption = UnmetConditions(lost)

        with context.monitor.watch(evaluators, on_update):
            _require_scheduler(context.state.target, evaluators)
            if not await waiter.until(lambda: found is not None, due):
                seconds = format_duration(round(due() - began, 1 if within is None else 3))
                unmet = [one for one in evaluators if not one.holds()]
                raise UnmetConditions(unmet, f"within {seconds}", timed_out=True)
            if any(condition.has_upper_bound for condition in conditions):
                await sync.catch_up()
                if exceeded := [one for one in bounded if one.exceeds_bound()]:
                    raise UnmetConditions(exceeded, "once the component had caught up")
            for condition in conditions:
                await _check_attempts(context, condition, due)
            waiter.check()
        return found or []


class Stays(Check):
    """Checks that conditions are true at every moment until the components have caught up."""

    verb = "stays"

    async def observe(self, context: StepContext) -> list[Obj | None]:
        waiter, sync = context.waiter, context.sync
        least = max(condition.for_ or 0 for condition in self._conditions)
        how = f"for {format_duration(least)}" if least else "until the component had caught up"
        await sync.wait(Progress.IDLE, start_pods=True)
        await self._confirm_holds(context)
        began = time.monotonic()
        evaluators = await context.monitor.make_evaluators(self._conditions, since=sync.window_start)

        def on_update() -> None:
            if not waiter.interruption and (broken := [one for one in evaluators if not one.holds()]):
                waiter.interruption = UnmetConditions(broken, how)

        with context.monitor.watch(evaluators, on_update):
            waiter.check()
            await sync.catch_up()
            await waiter.pass_time(began + least - time.monotonic())
            await sync.confirm_alive()
            await sync.wait(Progress.IDLE, start_pods=True)
            waiter.check()
        return [one.found() for one in evaluators]


def _require_scheduler(target: Target, evaluators: Evaluators) -> None:
    unmet = (one.condition for one in evaluators if not one.holds())
    wants_placement = any(condition.is_about_placement and condition.is_ != "unbound" for condition in unmet)
    if wants_placement and not (target.has_scheduler or target.has_role("operator")):
        raise InapplicableError(f"the target {target.name} has no scheduler")


async def _check_attempts(context: StepContext, condition: Condition, due: Callable[[], float]) -> None:
    if condition.attempts is None:
        return
    context.state.require_feature("metrics")
    if "metrics" not in context.state.header.requires:
        raise InputError("attempts are counted only in a scenario that requires 'metrics'; add that")
    sync, scale = context.sync, context.cluster.scale
    while (
        made := await count_attempts(context.installed, scale) - sync.attempts_before
    ) not in condition.attempts:
        if condition.attempts.exceeded_by(made) or time.monotonic() > due():
            expected = f"{condition.describe()} since the last change"
            happened = f"the scheduler's metrics show {made}"
            raise Failure(f"expected {expected}", expected=expected, happened=happened)
        sync.note_change()
        await sync.catch_up()
