"""Checking the processes between two scenarios, so that no scenario is judged on a broken one.

What is found here changes no verdict, since a clean-up may remove something that a component needs.
"""

from dataclasses import dataclass, field
from functools import partial

from pytest_schedtest.harness.errors import Hang
from pytest_schedtest.harness.evidence import LOG_LINES
from pytest_schedtest.harness.involvement import was_given_work
from pytest_schedtest.harness.liveness import answerers, no_answer, require_unstopped, wait_for_answer
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.spec import Spec
from pytest_schedtest.harness.trial import Trial
from pytest_schedtest.harness.trial_bind import ask_for_bind
from pytest_schedtest.process.child import describe_exit
from pytest_schedtest.target.component import Component


@dataclass
class LateFaults:
    """Crashes and hangs that no verdict covers. Each is one line, followed by the end of the log."""

    crashes: list[str] = field(default_factory=list)
    hangs: list[str] = field(default_factory=list)


class Aftermath:
    """The processes that a scenario has left. Marks the stage stale if they can't serve another."""

    def __init__(self, run: Run, found: LateFaults) -> None:
        """Create it before the clean-up, which may replace some of the processes."""
        self._run = run
        self._stage = run.stage
        self._found = found
        self._callers = {component.caller for component in run.stage.components.values()}

    def look_for_crashes(self) -> None:
        run, stage = self._run, self._stage
        if stage.stale or run.site.cluster.fault():
            return
        for component in stage.components.values():
            component.poll_exit()
            if component.crashed and not component.spec.one_shot:
                stage.stale = True
                if "no-crash" not in run.spec.waive:
                    what = f"{component.name} of {run.target.name} {describe_exit(component.status or 0)}"
                    line = f"{what} in the clean-up of {stage.last_served}"
                    self._found.crashes.append("\n  ".join([line, *self._log(component)]))

    async def look_for_hangs(self) -> None:
        """A process that is slow to exit answers nothing, so this also waits for it and finds its crash."""
        run, stage = self._run, self._stage
        self.look_for_crashes()
        if stage.stale or run.site.cluster.fault():
            return
        try:
            await require_unstopped(run)
            await self._require_answers()
        except Hang as hang:
            self.look_for_crashes()
            if not stage.stale:
                self._report(hang)
        self.look_for_crashes()

    async def replace_unproven(self) -> None:
        """Replace each process that has had work to do, and that can't be asked for proof of life."""
        stage = self._stage
        stage.stale |= stage.needs_trial_bind and not stage.binds
        if stage.stale:
            return
        proven = answerers(stage)
        unproven = [
            component
            for component in stage.components.values()
            if component.caller in self._callers
            and component not in proven
            and component.name not in stage.silent
            and was_given_work(self._run, component)
        ]
        for component in unproven:
            await component.stop()
        self.look_for_crashes()
        if not stage.stale:
            await stage.bring_back(unproven)
            self.look_for_crashes()

    async def _require_answers(self) -> None:
        run, stage = self._run, self._stage
        if stage.needs_trial_bind and stage.binds:
            await self._require_bind()
        if stage.stale or not stage.answers:
            return
        if not await stage.canary.ask(run.templates, partial(wait_for_answer, run)):
            raise no_answer(run, to_canary=True)

    async def _require_bind(self) -> None:
        stage = self._stage
        trial = Trial(stage, Spec.model_construct(id="trial-bind"))
        try:
            await trial.begin()
            is_bound = await ask_for_bind(trial.run, partial(wait_for_answer, trial.run))
            # The clean-up discards a broken process and its log, so the report comes first.
            self.look_for_crashes()
            if not is_bound and not stage.stale:
                self._report(no_answer(trial.run, to_canary=False))
        finally:
            await trial.clean_up(keeper=stage.writer.ledger)

    def _report(self, hang: Hang) -> None:
        stage = self._stage
        stage.stale = True
        line = f"{hang.who} of {stage.target.name} hung after {stage.last_served}, where it last answered"
        lasting = [component for component in stage.components.values() if not component.spec.one_shot]
        hung = [component for component in lasting if component.name == hang.who] or lasting
        logs = [line for component in hung for line in self._log(component)]
        self._found.hangs.append("\n  ".join([f"{line}: {hang.happened}", *logs]))

    def _log(self, component: Component) -> list[str]:
        return component.tail(LOG_LINES, since=self._run.log_marks.get(component.name, 0))
