"""The search: rounds on some lanes, and on the others what has come of them."""

import asyncio
import os
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from pytest_schedtest.explore.case import Case
from pytest_schedtest.explore.lane import Lane, Proof
from pytest_schedtest.explore.shrinking import shrink
from pytest_schedtest.explore.steering import Steering
from pytest_schedtest.explore.writing import STUCK, Suspect, scenario_text
from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.harness.errors import HarnessError, NotStartedError, UnsupportedError
from pytest_schedtest.harness.judgement import TROUBLES
from pytest_schedtest.kube.versions import format_version
from pytest_schedtest.process.scratch import make_scratch, remove_scratch
from pytest_schedtest.target.model import Target

CONFIRMATIONS = 2

_MOST_TRIES = 3
"""Suspects of one cause that are looked into, in case the first ones come to nothing."""
_MOST_TROUBLES = 5
_OVERTIME = 60
_WHY = {
    Proof.VIOLATION: "an invariant breaks",
    Proof.RESTART_CURES: "the pod stays pending, and a restarted scheduler places it",
    Proof.RESTART_DOES_NOT: "the pod stays pending though there is room, even after a restart",
}


@dataclass(frozen=True)
class Finding:
    """A scenario that the target has failed."""

    path: Path
    title: str
    why: str


@dataclass
class Progress:
    """What has been covered."""

    rounds: int = 0
    cases: int = 0
    pairs: set[tuple[str, str]] = field(default_factory=set)
    twists: set[str] = field(default_factory=set)
    dismissed: int = 0
    findings: list[Finding] = field(default_factory=list)
    troubles: list[str] = field(default_factory=list)


class Search:
    """A finding is written as soon as it is confirmed, so cancelling `run` loses none."""

    def __init__(self, target: Target, seed: int, out: Path, tell: Callable[[Finding | None], None]) -> None:
        self.steering = Steering(seed, target.offers())
        self.progress = Progress()
        self.suspects: list[Suspect] = []
        """Those that wait for a lane."""
        self.open: list[Suspect] = []
        self.unsettled = 0
        """How many were left when it stopped."""
        self.on_round: Callable[[int, list[Case]], None] = lambda *_: None
        self._ends = 0.0
        self._tasks: list[asyncio.Task[None]] = []
        self._target, self._seed, self._out, self._tell = target, seed, out, tell
        self._known: set[object] = set()
        self._tries: Counter[object] = Counter()
        self._planning = asyncio.Lock()
        self._troubles_in_a_row = 0

    async def run(self, lanes: list[Lane], seconds: float) -> None:
        """Suspects that are in hand when the time is up get a little more. Raises TROUBLES that persist."""
        self._ends = time.monotonic() + seconds
        self._tasks = [
            asyncio.create_task(self._work(lane, scout=0 == index < len(lanes) - 1))
            for index, lane in enumerate(lanes)
        ]
        try:
            done, _ = await asyncio.wait(
                self._tasks, timeout=seconds + _OVERTIME, return_when=asyncio.FIRST_EXCEPTION
            )
        finally:
            self.stop()
            await asyncio.gather(*self._tasks, return_exceptions=True)
        for task in done:
            if not task.cancelled():
                task.result()

    def stop(self) -> None:
        self.unsettled = max(
            self.unsettled, len({one.name for one in self.open + self.suspects if not self._is_spent(one)})
        )
        for task in self._tasks:
            task.cancel()

    @property
    def searching(self) -> bool:
        return time.monotonic() < self._ends

    async def _work(self, lane: Lane, *, scout: bool) -> None:
        """A scout keeps searching, however many suspects wait."""
        while True:
            try:
                if (scout and self.searching) or not await self.look_into_next(lane):
                    if not self.searching:
                        return
                    await self.try_cases(lane, await self._plan())
                self._troubles_in_a_row = 0
            except UnsupportedError as error:
                raise HarnessError(f"this target can't be explored: {error}") from None
            except TROUBLES as error:
                self._troubles_in_a_row += 1
                self.progress.troubles.append(str(error).partition("\n")[0])
                is_hopeless = isinstance(error, NotStartedError | _UnwritableError)
                if is_hopeless or self._troubles_in_a_row > _MOST_TROUBLES:
                    raise
            self._tell(None)

    async def _plan(self) -> list[Case]:
        async with self._planning:
            cases = await asyncio.to_thread(self.steering.next_round)
            self.on_round(self.steering.rounds, cases)
            return cases

    async def look_into_next(self, lane: Lane) -> bool:
        """Whether a suspect was waiting."""
        if not (suspect := self._next_suspect()):
            return False
        try:
            await self._look_into(lane, suspect)
        finally:
            self.open.remove(suspect)
        return True

    async def try_cases(self, lane: Lane, cases: list[Case]) -> None:
        """One round. Its suspects wait their turn."""
        found = await lane.suspects(cases)
        self.suspects += sorted(
            found, key=lambda one: (not one.case.is_arithmetic, len(one.case.rules), len(one.case.things))
        )
        progress = self.progress
        progress.rounds += 1
        progress.cases += len(cases)
        progress.pairs |= {(case.rules[0], case.change.kind) for case in cases if len(case.rules) == 1}
        progress.twists |= {case.twist for case in cases if case.twist}

    def _next_suspect(self) -> Suspect | None:
        """One that is not like a finding. One like a suspect in hand waits to see what becomes of that."""
        self.suspects = [one for one in self.suspects if not self._is_spent(one)]
        in_hand = {cause for one in self.open for cause in one.causes()}
        waiting = (one for one in self.suspects if not one.causes() & in_hand)
        if suspect := min(waiting, key=lambda one: self._tries[one.name], default=None):
            self.suspects.remove(suspect)
            self.open.append(suspect)
            self._tries[suspect.name] += 1
        return suspect

    def _is_spent(self, suspect: Suspect) -> bool:
        return bool(suspect.causes() & self._known) or self._tries[suspect.name] >= _MOST_TRIES

    async def _look_into(self, lane: Lane, suspect: Suspect) -> None:
        async def recurs(case: Case) -> bool:
            return any(one.symptom == suspect.symptom for one in await lane.suspects([case]))

        case = await shrink(suspect.case, recurs)
        least = Suspect(case or suspect.case, suspect.symptom)
        if case and least.own_causes() & self._known:
            return
        proof = await self._prove(lane, least) if case else Proof.NONE
        if proof is Proof.NONE:
            self.progress.dismissed += 1
        elif not least.own_causes() & self._known:
            self._known |= least.own_causes()
            self._keep(least, _WHY[proof], format_version(lane.release))

    async def _prove(self, lane: Lane, suspect: Suspect) -> Proof:
        """A refusal that a restart does not cure is a finding only where plain arithmetic shows the room."""
        scratch = make_scratch("explore")
        try:
            file = scratch / "suspect.sched.yaml"
            file.write_text(scenario_text(suspect, "suspect"), encoding="utf-8")
            proof = await lane.prove(file, suspect.symptom)
            if proof is Proof.NONE or (proof is Proof.RESTART_DOES_NOT and not suspect.case.is_arithmetic):
                return Proof.NONE
            for _ in range(CONFIRMATIONS - 1):
                if await lane.prove(file, suspect.symptom) is not proof:
                    return Proof.NONE
            return proof
        finally:
            remove_scratch(scratch)

    def _keep(self, suspect: Suspect, why: str, release: str) -> None:
        """An earlier search's file of that name stays."""
        where = f"in {self._target.name}, on Kubernetes {release}"
        remark = f"Found by schedtest explore --seed={self._seed} {where}:\n{why}."
        name, number = suspect.name, 1
        while os.path.lexists(path := self._out / f"{name}.sched.yaml"):
            number += 1
            name = f"{suspect.name}-{number}"
        text = scenario_text(suspect, name, remark)
        try:
            path.write_text(text, encoding="utf-8")
        except OSError as error:
            raise _UnwritableError(
                f"can't write it ({error.strerror}); it would hold:\n{text}", Place(path)
            ) from None
        self.progress.findings.append(
            Finding(path, suspect.title, why if suspect.symptom == STUCK else f"{suspect.symptom} breaks")
        )
        self._tell(self.progress.findings[-1])


class _UnwritableError(InputError):
    pass
