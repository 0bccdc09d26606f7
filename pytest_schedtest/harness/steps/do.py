"""`do`: steps that the target defines."""

from typing import Any

from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.harness.errors import MissingNameError, NameKind
from pytest_schedtest.harness.pacing import Pacer, Write
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.scope import Scope
from pytest_schedtest.harness.steps.base import Facts


class Do:
    """`do: NAME`, or `do: {NAME: {ARGUMENTS}}`. The arguments are variables in the target's steps."""

    def __init__(self, body: Any, scope: Scope, place: Place | None) -> None:
        body = scope.resolve(body, place)
        entries = list(body.items()) if isinstance(body, dict) else [(body, None)]
        if (
            len(entries) != 1
            or not isinstance(entries[0][0], str)
            or not isinstance(entries[0][1], dict | None)
        ):
            raise InputError("write 'do: NAME', or 'do: {NAME: {argument: value}}'", place)
        self.name: str = entries[0][0]
        self.arguments: dict[str, Any] = entries[0][1] or {}
        self._place = place

    def facts(self) -> Facts:
        return Facts(makes_anything=True, calls=[(self.name, self._place)])

    def write(self, _: Run, /) -> Write | None:
        return None

    async def perform(self, run: Run, _: Pacer, /) -> list[Any]:
        """The steps to perform in its place."""
        if self.name not in run.target.named_steps:
            raise MissingNameError(
                f"the target {run.target.name} does not define {self.name!r}", NameKind.STEP, self.name
            )
        return run.target.named_steps[self.name]
