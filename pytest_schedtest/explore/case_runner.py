"""A control plane with the target on it, which tries cases: many at once and quickly, or one with care."""

import re
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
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
from pytest_schedtest.harness.batch import gather
from pytest_schedtest.harness.conditions import parse_conditions
from pytest_schedtest.harness.errors import Failure, UnsupportedError, Violation
from pytest_schedtest.harness.judgement import find_failures
from pytest_schedtest.harness.probes import make_probes
from pytest_schedtest.harness.rig import Rig
from pytest_schedtest.harness.spec import Spec
from pytest_schedtest.harness.steps import Written, read_steps
from pytest_schedtest.harness.trial import Trial
from pytest_schedtest.scenario.loading import load_scenarios
from pytest_schedtest.target.model import Target

_SPEC = Spec.model_construct(id="explore")
_MOST_RETRIES = 10


class Confirmation(Enum):
    """What a scenario file did on fresh processes."""

    UNCONFIRMED = auto()
    VIOLATION = auto()
    BOUND_AFTER_RESTART = auto()
    PENDING_AFTER_RESTART = auto()


class _Stretch(NamedTuple):
    """Steps with no wait between them. `shared` ones are about the component, and are taken once a round."""

    steps: list[Step]
    shared: bool = False
    then_wait: bool = False


class CaseRunner:
    """Its methods raise the harness's TROUBLES."""

    def __init__(self, rig: Rig, target: Target) -> None:
        self.rig = rig
        self.release: tuple[int, ...] = ()
        self.dropped: list[str] = []
        """Why cases could not be set up."""
        self._target = target

    async def find_candidates(self, cases: list[GeneratedCase]) -> list[CandidateBug]:
        """Only a suspicion: the cases share processes, and nothing waits out a deadline."""
        if len(cases) > 1 and cases[0].must_run_alone:
            return [candidate for case in cases for candidate in await self.find_candidates([case])]
        stuck, violation = await self._round(cases)
        if not violation:
            return [CandidateBug(case, STUCK) for case in stuck]
        if len(cases) == 1:
            return [CandidateBug(cases[0], violation)]
        half = len(cases) // 2
        return await self.find_candidates(cases[:half]) or await self.find_candidates(cases[half:])

    async def confirm(self, file: Path, symptom: str) -> Confirmation:
        """Run a scenario as pytest would. If only its last step fails, restart and look again."""
        (case,) = load_scenarios(file)[0].cases
        *steps, goal = case.steps
        async with self._trial(case.spec, fresh=True) as trial:
            trial.run.stage.stale = True
            is_set_up = await _holds(trial, steps)
            is_stuck = is_set_up and not await _holds(trial, [goal])
            if violation := await _violation(trial):
                return Confirmation.VIOLATION if violation == symptom else Confirmation.UNCONFIRMED
            if not is_stuck or symptom != STUCK or await _is_met(trial, goal.body):
                return Confirmation.UNCONFIRMED
            for fault in trial.run.history.faults:
                if fault.on_watch:
                    fault.release()
            is_cured = await _holds(trial, [Written("restart", "scheduler", None), goal])
            return Confirmation.BOUND_AFTER_RESTART if is_cured else Confirmation.PENDING_AFTER_RESTART

    @asynccontextmanager
    async def _trial(self, spec: Spec, *, fresh: bool = False) -> AsyncIterator[Trial]:
        trial = await self.rig.begin(spec, self._target, fresh=fresh)
        self.release = trial.run.site.cluster.version
        try:
            yield trial
            await trial.run.site.examine()
        except Exception:
            trial.run.stage.stale = True
            await self.rig.end(trial)
            raise
        await self.rig.end(trial)

    async def _round(self, cases: list[GeneratedCase]) -> tuple[list[GeneratedCase], str]:
        """The cases whose pod stayed, and the invariant that broke, if one did."""
        scripts = {case: script for case in cases if (script := script_of(case))}
        steps = {
            case: isolate(script.steps(), number) if len(cases) > 1 else script.steps()
            for number, (case, script) in enumerate(scripts.items())
        }
        async with self._trial(_SPEC) as trial:
            trial.paced = False
            try:
                await self._play(trial, steps)
                await _await_goals(trial, steps)
            except Failure:  # An invariant, or a scheduler that has stopped answering.
                trial.run.stage.stale = True
            violation = await _violation(trial)
            stuck = [] if violation else await _unmet(trial, steps)
            trial.run.stage.stale |= bool(
                violation or (stuck and cases[0].fault) or len(stuck) > 1 or not steps
            )
            return stuck, violation

    async def _play(self, trial: Trial, steps: dict[GeneratedCase, list[Step]]) -> None:
        """Lined up from the end, so that every change comes last. A case that can't be set up is dropped."""

        async def take(case: GeneratedCase, own: list[Step]) -> None:
            try:
                for written in read_steps([_optional(step) for step in own], None):
                    await trial.perform(written)
            except (Failure, InputError, UnsupportedError) as error:
                self.dropped.append(str(error))
                steps.pop(case, None)

        backwards = (list(_stretches(own[:-1]))[::-1] for own in steps.values())
        cases = list(steps)
        for column in reversed(list(zip_longest(*backwards))):
            live = {
                case: stretch
                for case, stretch in zip(cases, column, strict=True)
                if stretch and case in steps
            }
            shared = [case for case, stretch in live.items() if stretch.shared]
            await gather(
                take(case, stretch.steps) for case, stretch in live.items() if case not in shared[1:]
            )
            trial.pacer.changed()
            if any(stretch.then_wait for stretch in live.values()):
                await trial.pacer.catch_up()
            else:
                await trial.pacer.sync(start_pods=False)


def _optional(step: Step) -> Step:
    return {"fault": step["fault"] | {"optional": True}} if "fault" in step else step


def _stretches(steps: list[Step]) -> Iterator[_Stretch]:
    """A step that only looks becomes a wait for the component to catch up."""
    run: list[Step] = []
    arrival = next(step for step in steps if step.get("create", {}).get("pod") == PENDING[0])
    for step in steps:
        ((verb, body),) = step.items()
        is_look = verb in ("expect", "stays")
        is_shared = (
            verb in ("stop", "start", "restart") or body == "gap" or (verb == "fault" and "pod" not in body)
        )
        if is_look or (run and (is_shared or step is arrival)):
            yield _Stretch(run, then_wait=is_look)
            run = []
        if is_shared:
            yield _Stretch([step], shared=True)
        elif not is_look:
            run.append(step)
    if run:
        yield _Stretch(run)


async def _await_goals(trial: Trial, steps: dict[GeneratedCase, list[Step]]) -> None:
    """Until the goals are met, or the component has gone quiet."""
    await trial.pacer.barrier()
    for _ in range(_MOST_RETRIES):
        await trial.pacer.rest(start_pods=False)
        if not await _unmet(trial, steps):
            break
        began = time.monotonic()
        await trial.pacer.catch_up()
        if trial.run.history.last_write < began:
            break
        trial.pacer.changed()


async def _unmet(trial: Trial, steps: dict[GeneratedCase, list[Step]]) -> list[GeneratedCase]:
    return [case for case, own in steps.items() if not await _is_met(trial, own[-1]["expect"])]


async def _is_met(trial: Trial, goal: object) -> bool:
    run = trial.run
    conditions = parse_conditions(listed(run.scope.resolve(goal)), None, verb="expect")
    return all(probe.holds() for probe in await make_probes(run, conditions, since=0))


async def _holds(trial: Trial, steps: list[Written]) -> bool:
    try:
        for step in steps:
            await trial.perform(step)
    except (Failure, UnsupportedError):
        return False
    return True


async def _violation(trial: Trial) -> str:
    """The name of an invariant that is broken."""
    broken = (
        failure.expected for _, failure in await find_failures(trial, None) if isinstance(failure, Violation)
    )
    return next((found[1] for text in broken if (found := re.search(r"invariant ([-\w]+)", text))), "")
