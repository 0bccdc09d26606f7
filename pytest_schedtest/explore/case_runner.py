"""Runs generated cases against the target: many at once to search, or a single case to confirm a bug."""

import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from enum import Enum, auto
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from pytest_schedtest.explore.candidate import STUCK, CandidateBug
from pytest_schedtest.explore.case import GeneratedCase
from pytest_schedtest.explore.cluster_model import PENDING, Step
from pytest_schedtest.explore.faults import script_of
from pytest_schedtest.explore.isolation import isolate
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.files.scalars import listed
from pytest_schedtest.harness.environment.concurrency import run_concurrently
from pytest_schedtest.harness.model.conditions import parse_conditions
from pytest_schedtest.harness.model.errors import Failure, UnsupportedError, Violation
from pytest_schedtest.harness.model.header import ScenarioHeader
from pytest_schedtest.harness.results.examiner import find_failures
from pytest_schedtest.harness.runner.scenario_runner import ScenarioRunner
from pytest_schedtest.harness.session.harness_session import HarnessSession
from pytest_schedtest.harness.steps.reading import WrittenStep
from pytest_schedtest.harness.sync.synchronizer import Progress
from pytest_schedtest.scenario.loading import load_scenarios
from pytest_schedtest.target.model import Target

_HEADER = ScenarioHeader.model_construct(id="explore")
_MOST_RETRIES = 10


class Confirmation(Enum):
    """The outcome of running a suspected bug's scenario file on newly started processes."""

    UNCONFIRMED = auto()
    VIOLATION = auto()
    BOUND_AFTER_RESTART = auto()
    PENDING_AFTER_RESTART = auto()


class _Batch(NamedTuple):
    """Steps with no wait between them. A `shared` batch affects all cases, so only one case performs it."""

    steps: list[Step]
    shared: bool = False
    then_wait: bool = False


class CaseRunner:
    """Tries generated cases on one control plane. Its methods raise the harness's `RUN_ERRORS`."""

    def __init__(self, session: HarnessSession, target: Target) -> None:
        self.session = session
        self.release: tuple[int, ...] = ()
        self.dropped: list[str] = []
        """The error message of each case that could not be set up."""
        self._target = target
        self._reuse_processes = False

    async def find_candidates(self, cases: list[GeneratedCase]) -> list[CandidateBug]:
        """Runs cases together, and returns suspected bugs. It waits for no deadline, so some are false."""
        if len(cases) > 1 and cases[0].must_run_alone:
            return [candidate for case in cases for candidate in await self.find_candidates([case])]
        stuck, violation = await self._run_together(cases)
        if not violation:
            return [CandidateBug(case, STUCK) for case in stuck]
        if len(cases) == 1:
            return [CandidateBug(cases[0], violation)]
        half = len(cases) // 2
        return await self.find_candidates(cases[:half]) or await self.find_candidates(cases[half:])

    async def confirm(self, file: Path, symptom: str) -> Confirmation:
        """Runs a scenario file to see if the symptom recurs, and if a restart then binds a stuck pod."""
        (case,) = load_scenarios(file)[0].cases
        *steps, goal = case.steps
        async with self._scenario(case.full_header, fresh=True) as runner:
            is_stuck = await _passes(runner, steps) and not await _passes(runner, [goal])
            if violation := await _broken_invariant(runner):
                return Confirmation.VIOLATION if violation == symptom else Confirmation.UNCONFIRMED
            if not is_stuck or symptom != STUCK or await _is_met(runner, goal.body):
                return Confirmation.UNCONFIRMED
            for fault in runner.state.history.faults:
                if fault.on_watch:
                    fault.release()
            is_bound = await _passes(runner, [WrittenStep("restart", "scheduler", None), goal])
            return Confirmation.BOUND_AFTER_RESTART if is_bound else Confirmation.PENDING_AFTER_RESTART

    @asynccontextmanager
    async def _scenario(
        self, header: ScenarioHeader, *, fresh: bool = False
    ) -> AsyncIterator[ScenarioRunner]:
        runner = await self.session.begin(header, self._target, fresh=fresh)
        self.release, self._reuse_processes = runner.cluster.backend.version, False
        try:
            yield runner
            await runner.cluster.check_responds()
        except Exception:
            await self.session.end(runner, reuse_processes=False)
            raise
        await self.session.end(runner, reuse_processes=self._reuse_processes)

    async def _run_together(self, cases: list[GeneratedCase]) -> tuple[list[GeneratedCase], str]:
        """Returns the cases whose pod stayed pending, and the invariant that broke, if one did."""
        scripts = {case: script for case in cases if (script := script_of(case))}
        steps = {
            case: isolate(script.steps(), number) if len(cases) > 1 else script.steps()
            for number, (case, script) in enumerate(scripts.items())
        }
        async with self._scenario(_HEADER) as runner:
            runner.synchronizes = is_healthy = False
            with suppress(Failure):  # An invariant broke, or the scheduler has stopped answering.
                await self._perform_side_by_side(runner, steps)
                await _wait_for_goals(runner, steps)
                is_healthy = True
            violation = await _broken_invariant(runner)
            stuck = [] if violation else await _unmet(runner, steps)
            is_suspect = violation or (stuck and cases[0].fault) or len(stuck) > 1 or not steps
            self._reuse_processes = is_healthy and not is_suspect
            return stuck, violation

    async def _perform_side_by_side(
        self, runner: ScenarioRunner, steps: dict[GeneratedCase, list[Step]]
    ) -> None:
        """Performs all cases' steps in parallel, aligned to end together. Drops a case whose step fails."""

        async def perform(case: GeneratedCase, own: list[Step]) -> None:
            try:
                await runner.perform_steps(list(map(_with_optional_fault, own)))
            except (Failure, InputError, UnsupportedError) as error:
                self.dropped.append(str(error))
                steps.pop(case, None)

        backwards = (list(_batches(own[:-1]))[::-1] for own in steps.values())
        cases = list(steps)
        for column in reversed(list(zip_longest(*backwards))):
            live = {case: batch for case, batch in zip(cases, column, strict=True) if batch and case in steps}
            shared = [case for case, batch in live.items() if batch.shared]
            await run_concurrently(perform(case, live[case].steps) for case in live if case not in shared[1:])
            runner.sync.note_change()
            if any(batch.then_wait for batch in live.values()):
                await runner.sync.catch_up()
            else:
                await runner.sync.wait(Progress.DELIVERED)


def _with_optional_fault(step: Step) -> Step:
    return {"fault": step["fault"] | {"optional": True}} if "fault" in step else step


def _batches(steps: list[Step]) -> Iterator[_Batch]:
    """Splits a case's steps into batches. An `expect` or `stays` becomes a wait for the scheduler."""
    batch: list[Step] = []
    arrival = next(step for step in steps if step.get("create", {}).get("pod") == PENDING[0])
    for step in steps:
        ((verb, body),) = step.items()
        is_check = verb in ("expect", "stays")
        is_shared = (
            verb in ("stop", "start", "restart") or body == "gap" or (verb == "fault" and "pod" not in body)
        )
        if is_check or (batch and (is_shared or step is arrival)):
            yield _Batch(batch, then_wait=is_check)
            batch = []
        if is_shared:
            yield _Batch([step], shared=True)
        elif not is_check:
            batch.append(step)
    if batch:
        yield _Batch(batch)


async def _wait_for_goals(runner: ScenarioRunner, steps: dict[GeneratedCase, list[Step]]) -> None:
    """Waits until every case's last `expect` is met, or the component has stopped writing."""
    await runner.sync.wait(Progress.SEEN)
    for _ in range(_MOST_RETRIES):
        await runner.sync.wait(Progress.IDLE)
        if not await _unmet(runner, steps):
            break
        began = time.monotonic()
        await runner.sync.catch_up()
        if runner.state.history.last_write < began:
            break
        runner.sync.note_change()


async def _unmet(runner: ScenarioRunner, steps: dict[GeneratedCase, list[Step]]) -> list[GeneratedCase]:
    return [case for case, own in steps.items() if not await _is_met(runner, own[-1]["expect"])]


async def _is_met(runner: ScenarioRunner, goal: object) -> bool:
    conditions = parse_conditions(listed(runner.state.variables.resolve(goal)), None, verb="expect")
    return all(evaluator.holds() for evaluator in await runner.monitor.make_evaluators(conditions, since=0))


async def _passes(runner: ScenarioRunner, steps: list[WrittenStep]) -> bool:
    try:
        for step in steps:
            await runner.perform(step)
    except (Failure, UnsupportedError):
        return False
    return True


async def _broken_invariant(runner: ScenarioRunner) -> str:
    failures = await find_failures(runner, None)
    return next((failure.invariant.value for failure in failures if isinstance(failure, Violation)), "")
