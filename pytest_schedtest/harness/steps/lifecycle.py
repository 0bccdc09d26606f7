"""The steps `stop`, `start`, `restart` and `run`, which act on a component's process."""

from dataclasses import replace
from typing import Any, ClassVar, Self

from pydantic import Field

from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.scalars import Identifier
from pytest_schedtest.files.variables import Unknown
from pytest_schedtest.harness.components.installed_target import STARTUP_SECONDS
from pytest_schedtest.harness.model.errors import (
    Failure,
    InapplicableError,
    Invariant,
    MissingNameError,
    NameKind,
    Violation,
)
from pytest_schedtest.harness.model.variables import VariableScope
from pytest_schedtest.harness.steps.base import Step, StepContext
from pytest_schedtest.harness.steps.facts import StepFacts
from pytest_schedtest.harness.sync.synchronizer import Progress, Write
from pytest_schedtest.process.child import describe_exit
from pytest_schedtest.target.component import Component


class ComponentStep(Step):
    """The base of the steps that name a component."""

    text_key = "component"
    write: ClassVar[Write | None] = None

    component: Identifier
    """The component's name or role."""

    @classmethod
    def parse(cls, body: Any, scope: VariableScope, place: Place | None) -> Self:
        if body is None:
            raise InputError("no component is named; give its name or role, like 'scheduler'", place)
        return super().parse(body, scope, place)

    def facts(self) -> StepFacts:
        return StepFacts(needs=["proxy"], components=[(self.component, self._place)])

    def _find(self, context: StepContext, *, one_shot: bool = False) -> list[Component]:
        context.state.require_feature("proxy")
        if found := [one for one in context.installed.named(self.component) if one.spec.one_shot == one_shot]:
            return found
        kind = "not a one-shot component" if one_shot else "a one-shot component"
        raise InapplicableError(f"the target's {self.component} is {kind}")


class Stop(ComponentStep):
    """Kills a component, which gets no chance to clean up."""

    verb = "stop"

    async def perform(self, context: StepContext, /) -> None:
        await _stop(context, self._find(context))


class Start(ComponentStep):
    """Starts a component. It does not wait for it to come up, but later deadlines allow for that."""

    verb = "start"

    replica: Identifier | None = None
    """Start a second process of the component, under this name."""

    def facts(self) -> StepFacts:
        return replace(super().facts(), replicas=[self.replica] if self.replica else [])

    async def perform(self, context: StepContext, /) -> None:
        components = self._find(context)
        if self.replica:
            components = [context.installed.add_replica(components[0], self.replica)]
        await _start(context, components)


class Restart(ComponentStep):
    """Kills a component and starts it again."""

    verb = "restart"

    async def perform(self, context: StepContext, /) -> None:
        await _stop(context, self._find(context))
        await _start(context, self._find(context))


class RunOnce(ComponentStep):
    """Runs a one-shot component, and waits for it to exit."""

    verb = "run"
    write = Write.OTHER

    params: dict[str, Any] = Field(default_factory=dict)
    """Values for ${param.NAME}, for this run alone."""
    fails: bool = False
    """The component must exit with an error status."""

    def facts(self) -> StepFacts:
        params = [] if isinstance(self.params, Unknown) else [(name, self._place) for name in self.params]
        return replace(super().facts(), checks=bool(self.fails), params=params)

    async def perform(self, context: StepContext, /) -> None:
        target = context.state.target
        if missing := sorted(set(self.params) - set(target.params)):
            problem = f"the target {target.name} has no param {', '.join(missing)}"
            raise MissingNameError(problem, NameKind.PARAM, missing[0])
        context.existence.has_checked |= self.fails
        context.cluster.agent.resume()
        for component in self._find(context, one_shot=True):
            await self._run(context, component)

    async def _run(self, context: StepContext, component: Component) -> None:
        await context.installed.start(component, self.params)
        seconds = STARTUP_SECONDS * context.cluster.scale + context.waiter.deadlines.answer_seconds()
        ending = "exit with an error status" if self.fails else "finish its pass and exit with status 0"
        expected = f"{component.name} to {ending}"
        if not await context.waiter.within(seconds, lambda: not component.running):
            happened = f"{component.name} was still running after {seconds:g}s"
            raise Failure(happened, expected=expected, happened=happened)
        status = component.status or 0
        happened = f"{component.name} {describe_exit(status)}"
        if self.fails and status == 0:
            raise Failure(f"expected {expected}", expected=expected, happened=happened)
        is_crash = status < 0 if self.fails else status != 0  # A signal is no way to report an error.
        if is_crash and Invariant.NO_CRASH not in context.state.header.waive:
            headline = f"{component.name} crashed"
            raise Violation(headline, expected=expected, happened=happened, invariant=Invariant.NO_CRASH)


async def _stop(context: StepContext, components: list[Component]) -> None:
    await context.sync.wait(Progress.IDLE, start_pods=True)
    for component in components:
        await component.stop()
    if context.permit_driver and not any(one.running for one in context.installed.schedulers()):
        await context.sync.wait(Progress.IDLE, start_pods=True)
        context.permit_driver.note_scheduler_stopped()
    context.waiter.check()


async def _start(context: StepContext, components: list[Component]) -> None:
    await context.sync.wait(Progress.IDLE, start_pods=True)
    context.sync.note_restart()
    for component in components:
        if not component.running:
            await context.installed.start(component)
