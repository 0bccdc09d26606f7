"""The search loop: runs rounds of cases, then shrinks, confirms and writes what they find."""

import asyncio
import os
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from pytest_schedtest.explore.candidate import STUCK, CandidateBug
from pytest_schedtest.explore.case import GeneratedCase
from pytest_schedtest.explore.case_runner import CaseRunner, Confirmation
from pytest_schedtest.explore.planner import RoundPlanner
from pytest_schedtest.explore.scenario_file import scenario_text
from pytest_schedtest.explore.shrinking import shrink
from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.harness.model.errors import RUN_ERRORS, HarnessError, NotStartedError, UnsupportedError
from pytest_schedtest.kube.versions import format_version
from pytest_schedtest.process.scratch import make_scratch, remove_scratch
from pytest_schedtest.target.model import Target

CONFIRMATIONS = 2

_MAX_TRIES = 3
"""The most suspected bugs of one name that are investigated, in case the first are not confirmed."""
_MAX_ERRORS_IN_A_ROW = 5
_EXTRA_SECONDS = 60
_WHY = {
    Confirmation.VIOLATION: "an invariant breaks",
    Confirmation.BOUND_AFTER_RESTART: "the pod stays pending, and a restarted scheduler places it",
    Confirmation.PENDING_AFTER_RESTART: "the pod stays pending though there is room, even after a restart",
}


@dataclass(frozen=True)
class ConfirmedBug:
    """A confirmed bug: the scenario file that shows it, its title, and how the target fails it."""

    path: Path
    title: str
    why: str


@dataclass
class SearchProgress:
    """Counts what the search has covered and found."""

    rounds: int = 0
    cases: int = 0
    pairs: set[tuple[str, str]] = field(default_factory=set)
    faults: set[str] = field(default_factory=set)
    dismissed: int = 0
    findings: list[ConfirmedBug] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


class Search:
    """Searches a target for bugs. Each is written as soon as it is confirmed, so cancelling loses none."""

    def __init__(self, target: Target, seed: int, out: Path) -> None:
        self.planner = RoundPlanner(seed, target.offers())
        self.progress = SearchProgress()
        self.unexamined = 0
        """How many suspected bugs had not been investigated when the search stopped."""
        self.on_round: Callable[[int, list[GeneratedCase]], None] = lambda *_: None
        self.on_progress: Callable[[], None] = lambda: None
        self.on_finding: Callable[[ConfirmedBug], None] = lambda _: None
        self._queue: list[CandidateBug] = []
        self._in_progress: list[CandidateBug] = []
        self._deadline = 0.0
        self._tasks: list[asyncio.Task[None]] = []
        self._target, self._seed, self._out = target, seed, out
        self._known_causes: set[object] = set()
        self._tries: Counter[object] = Counter()
        self._planning = asyncio.Lock()
        self._errors_in_a_row = 0

    async def run(self, runners: list[CaseRunner], seconds: float) -> None:
        """Searches for `seconds`, plus extra time to confirm suspected bugs. Raises errors that persist."""
        self._deadline = time.monotonic() + seconds
        searcher = runners[0] if len(runners) > 1 else None
        self._tasks = [asyncio.create_task(self._work(one, only_search=one is searcher)) for one in runners]
        timeout = seconds + _EXTRA_SECONDS
        try:
            done, _ = await asyncio.wait(self._tasks, timeout=timeout, return_when=asyncio.FIRST_EXCEPTION)
        finally:
            self.stop()
            await asyncio.gather(*self._tasks, return_exceptions=True)
        for task in done:
            if not task.cancelled():
                task.result()

    def stop(self) -> None:
        left = {one.name for one in self._in_progress + self._queue if not self._can_skip(one)}
        self.unexamined = max(self.unexamined, len(left))
        for task in self._tasks:
            task.cancel()

    @property
    def searching(self) -> bool:
        return time.monotonic() < self._deadline

    async def _work(self, runner: CaseRunner, *, only_search: bool) -> None:
        """Runs rounds and investigates suspected bugs. `only_search` defers investigation to the end."""
        while True:
            try:
                if (only_search and self.searching) or not await self.investigate_next(runner):
                    if not self.searching:
                        return
                    await self.run_round(runner, await self._plan())
                self._errors_in_a_row = 0
            except UnsupportedError as error:
                raise HarnessError(f"this target can't be explored: {error}") from None
            except RUN_ERRORS as error:
                self._errors_in_a_row += 1
                self.progress.errors.append(str(error).partition("\n")[0])
                is_permanent = isinstance(error, NotStartedError | _UnwritableError)
                if is_permanent or self._errors_in_a_row > _MAX_ERRORS_IN_A_ROW:
                    raise
            self.on_progress()

    async def _plan(self) -> list[GeneratedCase]:
        async with self._planning:
            cases = await asyncio.to_thread(self.planner.next_round)
            self.on_round(self.planner.rounds, cases)
            return cases

    async def investigate_next(self, runner: CaseRunner) -> bool:
        """Shrinks and confirms the next suspected bug. Returns False if none was waiting."""
        if not (candidate := self._next_candidate()):
            return False
        try:
            await self._investigate(runner, candidate)
        finally:
            self._in_progress.remove(candidate)
        return True

    async def run_round(self, runner: CaseRunner, cases: list[GeneratedCase]) -> None:
        """Runs one round of cases, and queues the suspected bugs for investigation."""
        found = await runner.find_candidates(cases)
        self._queue += sorted(found, key=lambda one: _complexity(one.case))
        progress = self.progress
        progress.rounds += 1
        progress.cases += len(cases)
        progress.pairs |= {(case.rules[0], case.change.kind) for case in cases if len(case.rules) == 1}
        progress.faults |= {case.fault for case in cases if case.fault}

    def _next_candidate(self) -> CandidateBug | None:
        """Takes the next suspected bug whose causes match no confirmed bug and none being investigated."""
        self._queue = [one for one in self._queue if not self._can_skip(one)]
        busy = {cause for one in self._in_progress for cause in one.causes()}
        waiting = (one for one in self._queue if not one.causes() & busy)
        if candidate := min(waiting, key=lambda one: self._tries[one.name], default=None):
            self._queue.remove(candidate)
            self._in_progress.append(candidate)
            self._tries[candidate.name] += 1
        return candidate

    def _can_skip(self, candidate: CandidateBug) -> bool:
        return bool(candidate.causes() & self._known_causes) or self._tries[candidate.name] >= _MAX_TRIES

    async def _investigate(self, runner: CaseRunner, candidate: CandidateBug) -> None:
        async def recurs(case: GeneratedCase) -> bool:
            return any(one.symptom == candidate.symptom for one in await runner.find_candidates([case]))

        case = await shrink(candidate.case, recurs)
        smallest = CandidateBug(case or candidate.case, candidate.symptom)
        if case and smallest.shrunk_causes() & self._known_causes:
            return
        result = await self._confirm(runner, smallest) if case else Confirmation.UNCONFIRMED
        if result is Confirmation.UNCONFIRMED:
            self.progress.dismissed += 1
        elif not smallest.shrunk_causes() & self._known_causes:
            self._known_causes |= smallest.shrunk_causes()
            self._write_finding(smallest, _WHY[result], format_version(runner.release))

    async def _confirm(self, runner: CaseRunner, candidate: CandidateBug) -> Confirmation:
        """Runs a suspected bug's scenario several times. Returns UNCONFIRMED unless every run shows it."""
        scratch = make_scratch("explore")
        try:
            file = scratch / "candidate.sched.yaml"
            file.write_text(scenario_text(candidate, "candidate"), encoding="utf-8")
            result = await runner.confirm(file, candidate.symptom)
            # A pod that stays pending after a restart proves a bug only if its fit is beyond doubt.
            may_be_legal = (
                result is Confirmation.PENDING_AFTER_RESTART and not candidate.case.fits_by_counting
            )
            if result is Confirmation.UNCONFIRMED or may_be_legal:
                return Confirmation.UNCONFIRMED
            for _ in range(CONFIRMATIONS - 1):
                if await runner.confirm(file, candidate.symptom) is not result:
                    return Confirmation.UNCONFIRMED
            return result
        finally:
            remove_scratch(scratch)

    def _write_finding(self, candidate: CandidateBug, why: str, release: str) -> None:
        """Writes a confirmed bug as a scenario file, and reports it. No existing file is overwritten."""
        where = f"in {self._target.name}, on Kubernetes {release}"
        comment = f"Found by schedtest explore --seed={self._seed} {where}:\n{why}."
        name, number = candidate.name, 1
        while os.path.lexists(path := self._out / f"{name}.sched.yaml"):
            number += 1
            name = f"{candidate.name}-{number}"
        text = scenario_text(candidate, name, comment)
        try:
            path.write_text(text, encoding="utf-8")
        except OSError as error:
            problem = f"can't write it ({error.strerror}); it would hold:\n{text}"
            raise _UnwritableError(problem, Place(path)) from None
        why = why if candidate.symptom == STUCK else f"{candidate.symptom} breaks"
        self.progress.findings.append(finding := ConfirmedBug(path, candidate.title, why))
        self.on_finding(finding)


def _complexity(case: GeneratedCase) -> tuple[bool, int, int]:
    return not case.fits_by_counting, len(case.rules), len(case.objects)


class _UnwritableError(InputError):
    pass
