"""The step `do`."""

from typing import Any, Self

from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.harness.model.errors import MissingNameError, NameKind
from pytest_schedtest.harness.model.variables import VariableScope
from pytest_schedtest.harness.steps.base import Step, StepContext
from pytest_schedtest.harness.steps.facts import StepFacts
from pytest_schedtest.target.batch_steps import DEFAULT_ARGUMENTS


class Do(Step):
    """Performs steps that the target defines. Write NAME, or {NAME: {ARGUMENTS}} to give them variables."""

    verb = "do"
    text_key = "name"
    write = None
    forms = (
        {"type": "string"},
        {
            "type": "object",
            "minProperties": 1,
            "maxProperties": 1,
            "additionalProperties": {"type": ["object", "null", "string"], "pattern": r"\$\{"},
        },
    )

    _name: str
    _arguments: dict[str, Any]

    @classmethod
    def parse(cls, body: Any, scope: VariableScope, place: Place | None) -> Self:
        body = scope.resolve(body, place)
        entries = list(body.items()) if isinstance(body, dict) else [(body, None)]
        name, arguments = entries[0] if len(entries) == 1 else (None, None)
        if not isinstance(name, str) or not isinstance(arguments, dict | None):
            raise InputError("write 'do: NAME', or 'do: {NAME: {argument: value}}'", place)
        step = cls()
        step._name, step._arguments, step._place = name, arguments or {}, place
        return step

    def facts(self) -> StepFacts:
        return StepFacts(makes_anything=True, calls=[(self._name, self._place)])

    async def perform(self, context: StepContext, /) -> None:
        target, name = context.state.target, self._name
        if name not in target.named_steps:
            raise MissingNameError(f"the target {target.name} does not define {name!r}", NameKind.STEP, name)
        with context.state.variables.call(name, DEFAULT_ARGUMENTS.get(name, {}) | self._arguments):
            await context.perform_steps(target.named_steps[name])
