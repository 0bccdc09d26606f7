"""`expect`: conditions that are all true at one moment before a deadline."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.scalars import format_duration
from pytest_schedtest.harness.conditions import Condition, parse_conditions
from pytest_schedtest.harness.deadlines import deadline
from pytest_schedtest.harness.errors import Failure, InapplicableError
from pytest_schedtest.harness.existence import require_reachable
from pytest_schedtest.harness.mentions import mentions_of
from pytest_schedtest.harness.metrics import count_attempts
from pytest_schedtest.harness.monitor import Monitor, failure_of
from pytest_schedtest.harness.pacing import Pacer, Write
from pytest_schedtest.harness.probes import Probe, make_probes
from pytest_schedtest.harness.requests import RequestFilter
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.scope import Scope
from pytest_schedtest.harness.steps.base import Facts
from pytest_schedtest.kube.objects import Obj


class Observation(ABC):
    """A step that has conditions, and only looks."""

    verb: ClassVar[str]

    def __init__(self, body: Any, scope: Scope, place: Place | None) -> None:
        self._conditions = parse_conditions(scope.resolve(body, place), place, verb=self.verb)
        self._facts = facts_of(self._conditions)

    def facts(self) -> Facts:
        return self._facts

    def write(self, _: Run, /) -> Write | None:
        return None

    async def perform(self, run: Run, pacer: Pacer) -> Any:
        try:
            return await self._observe(run, pacer)
        except Failure:
            await require_reachable(run, self._conditions)
            raise

    @abstractmethod
    async def _observe(self, run: Run, pacer: Pacer) -> Any:
        """Raises Failure if the conditions do not hold."""


class Expect(Observation):
    """Changes nothing while it waits. Upper bounds are checked again once the component has caught up."""

    verb = "expect"

    async def _observe(self, run: Run, pacer: Pacer) -> Any:
        found = await await_conditions(run, pacer, self._conditions)
        pacer.observed()
        return found


def facts_of(conditions: list[Condition]) -> Facts:
    return Facts(
        checks=True,
        references=[(c, c.place) for c in conditions if not c.may_not_exist],
        mentions=[mention for condition in conditions for mention in mentions_of(condition)],
        matches=[(c, c.match) for c in conditions if c.match is not None],
        components=[(c.requests.by, c.place) for c in conditions if isinstance(c.requests, RequestFilter)],
        saves=[condition.as_ for condition in conditions if condition.as_],
        needs=["metrics"] * any(condition.attempts for condition in conditions)
        + ["proxy"] * any(condition.requests or condition.is_ == "evicted" for condition in conditions),
    )


def keep_found(run: Run, probes: list[Probe], found: list[list[Obj]]) -> Any:
    """Save what `as` asks for. The result has, for each condition, the first object that satisfied it."""
    firsts = [objects[0] if objects else None for objects in found]
    for probe, first in zip(probes, firsts, strict=True):
        if probe.condition.as_:
            run.scope.values[probe.condition.as_] = first
    return firsts[0] if len(firsts) == 1 else firsts


async def prove_holds(run: Run, pacer: Pacer, conditions: list[Condition]) -> None:
    for condition in conditions:
        if condition.is_ == "held":
            await pacer.look()
            await run.driver.prove((await run.select(condition)).among(run.pods))


async def await_conditions(run: Run, pacer: Pacer, conditions: list[Condition]) -> Any:
    await prove_holds(run, pacer, conditions)
    began = time.monotonic()
    within = max((c.within for c in conditions if c.within is not None), default=None)

    def due() -> float:
        return deadline(run, began) if within is None else began + within * run.site.scale

    await pacer.look()
    if not all(condition.is_about_placement for condition in conditions):
        run.site.agent.resume()
    probes = await make_probes(run, conditions, since=pacer.window)
    bounded = [probe for probe in probes if probe.condition.has_upper_bound]
    found: list[list[list[Obj]]] = []

    def judge() -> None:
        if not found and all(probe.holds() for probe in probes):
            found.append([probe.found() for probe in probes])
        if not run.interruption and (
            lost := [probe for probe in (bounded if found else probes) if probe.is_lost()]
        ):
            run.interruption = failure_of(lost, "")

    with Monitor(run, probes, judge):
        if not found:
            _require_scheduler(run, probes)
        if not await run.wait(lambda: found, due):
            unmet = [probe for probe in probes if not probe.holds()]
            raise failure_of(
                unmet,
                f"within {format_duration(round(due() - began, 1 if within is None else 3))}",
                awaiting=True,
            )
        if any(condition.has_upper_bound for condition in conditions):
            await _check_again(pacer, bounded)
        for condition in conditions:
            await _check_attempts(run, pacer, condition, due)
        run.check()
    return keep_found(run, probes, found[0])


async def _check_again(pacer: Pacer, bounded: list[Probe]) -> None:
    await pacer.catch_up()
    if over := [probe for probe in bounded if probe.is_over()]:
        raise failure_of(over, "once the component had caught up")


def _require_scheduler(run: Run, probes: list[Probe]) -> None:
    wants = any(
        p.condition.is_about_placement and p.condition.is_ != "unbound" and not p.holds() for p in probes
    )
    if wants and not (run.target.has_scheduler or run.target.has_role("operator")):
        raise InapplicableError(f"the target {run.target.name} has no scheduler")


async def _check_attempts(run: Run, pacer: Pacer, condition: Condition, due: Callable[[], float]) -> None:
    if condition.attempts is None:
        return
    run.need("metrics")
    if "metrics" not in run.spec.requires:
        raise InputError("attempts are counted only in a scenario that requires 'metrics'; add that")
    while (made := await count_attempts(run.stage) - pacer.attempts_before) not in condition.attempts:
        if condition.attempts.exceeded_by(made) or time.monotonic() > due():
            expected = f"{condition.describe()} since the last change"
            raise Failure(
                f"expected {expected}", expected=expected, happened=f"the scheduler's metrics show {made}"
            )
        pacer.changed()
        await pacer.catch_up()
