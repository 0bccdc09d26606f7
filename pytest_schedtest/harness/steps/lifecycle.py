"""`stop`, `start`, `restart` and `run`: a component, by name or role."""

import time
from typing import Any

from pydantic import Field

from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.scalars import Identifier
from pytest_schedtest.files.validation import Model, validate
from pytest_schedtest.files.variables import Unknown
from pytest_schedtest.harness.deadlines import patience
from pytest_schedtest.harness.errors import (
    Failure,
    InapplicableError,
    MissingNameError,
    NameKind,
    Violation,
)
from pytest_schedtest.harness.pacing import Pacer, Write
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.scope import Scope
from pytest_schedtest.harness.stage import STARTUP
from pytest_schedtest.harness.steps.base import Facts
from pytest_schedtest.process.child import describe_exit
from pytest_schedtest.target.component import Component


class _Form(Model):
    component: Identifier


class _StartForm(_Form):
    replica: Identifier | None = None


class _RunForm(_Form):
    params: dict[str, Any] = Field(default_factory=dict)
    fails: bool = False


class _Lifecycle:
    _model: type[_Form] = _Form

    def __init__(self, body: Any, scope: Scope, place: Place | None) -> None:
        body = scope.resolve(body, place)
        if body is None:
            raise InputError("no component is named; give its name or role, like 'scheduler'", place)
        self._form = validate(self._model, body if isinstance(body, dict) else {"component": body}, place)
        self._name = self._form.component
        self._place = place

    def facts(self) -> Facts:
        form = self._form
        facts = Facts(needs=["proxy"], components=[(self._name, self._place)])
        if isinstance(form, _StartForm) and form.replica:
            facts.replicas = [form.replica]
        if isinstance(form, _RunForm):
            facts.checks = bool(form.fails)
            if not isinstance(form.params, Unknown):
                facts.params = [(name, self._place) for name in form.params]
        return facts

    def write(self, _: Run, /) -> Write | None:
        return None

    def _components(self, run: Run, *, one_shot: bool = False) -> list[Component]:
        run.need("proxy")
        if found := [c for c in run.stage.named(self._name) if c.spec.one_shot == one_shot]:
            return found
        raise InapplicableError(f"the target's {self._name} is {'not ' * one_shot}a one-shot component")


class Stop(_Lifecycle):
    """Kills it, with no chance to tidy up."""

    async def perform(self, run: Run, pacer: Pacer) -> None:
        components = self._components(run)
        await pacer.rest()
        for component in components:
            await component.stop()
        if run.target.permit and not any(component.running for component in run.stage.schedulers()):
            await pacer.rest()
            run.driver.scheduler_stopped()
        run.check()


class Start(_Lifecycle):
    """Does not wait for it, since a fault may be delaying it. Later deadlines allow for its start.

    `{component: NAME, replica: OTHER}` starts a second process of it, under another name.
    """

    _model: type[_Form] = _StartForm

    async def perform(self, run: Run, pacer: Pacer) -> None:
        components = self._components(run)
        if isinstance(self._form, _StartForm) and self._form.replica:
            components = [run.stage.add_replica(components[0], self._form.replica)]
        await pacer.rest()
        pacer.restarted()
        for component in components:
            if not component.running:
                await run.stage.start(component)


class Restart(Stop, Start):
    """Both."""

    _model: type[_Form] = _Form

    async def perform(self, run: Run, pacer: Pacer) -> None:
        await Stop.perform(self, run, pacer)
        await Start.perform(self, run, pacer)


class RunOnce(_Lifecycle):
    """One pass of a one-shot component, to its end. `params` hold for this pass alone."""

    _model: type[_Form] = _RunForm
    _form: _RunForm

    def write(self, _: Run, /) -> Write | None:
        return Write.OTHER

    async def perform(self, run: Run, _: Pacer, /) -> None:
        if missing := sorted(set(self._form.params) - set(run.target.params)):
            problem = f"the target {run.target.name} has no param {', '.join(missing)}"
            raise MissingNameError(problem, NameKind.PARAM, missing[0])
        run.has_checked |= self._form.fails
        run.site.agent.resume()
        for component in self._components(run, one_shot=True):
            await self._run_once(run, component)

    async def _run_once(self, run: Run, component: Component) -> None:
        await run.stage.start(component, self._form.params)
        seconds = STARTUP * run.site.scale + patience(run)
        end = time.monotonic() + seconds
        ending = "exit with an error status" if self._form.fails else "finish its pass and exit with status 0"
        expected = f"{component.name} to {ending}"
        if not await run.wait(lambda: not component.running, lambda: end):
            happened = f"{component.name} was still running after {seconds:g}s"
            raise Failure(happened, expected=expected, happened=happened)
        status = component.status or 0
        happened = f"{component.name} {describe_exit(status)}"
        if self._form.fails and status == 0:
            raise Failure(f"expected {expected}", expected=expected, happened=happened)
        is_crash = status < 0 if self._form.fails else status != 0  # A signal is no way to report an error.
        if is_crash and "no-crash" not in run.spec.waive:
            raise Violation(f"{component.name} crashed", expected=expected, happened=happened)
