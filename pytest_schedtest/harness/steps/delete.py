"""`delete`: asks for removal, and does not wait for it."""

import math
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from pytest_schedtest.files.errors import Place
from pytest_schedtest.files.scalars import parse_duration
from pytest_schedtest.files.validation import validate
from pytest_schedtest.harness.batch import gather
from pytest_schedtest.harness.pacing import Pacer, Write
from pytest_schedtest.harness.references import Reference
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.scope import Scope
from pytest_schedtest.harness.steps.base import Facts
from pytest_schedtest.harness.steps.existing import find_existing
from pytest_schedtest.kube.errors import NotFoundError
from pytest_schedtest.kube.objects import Obj


def _seconds(value: Any) -> Any:
    return math.ceil(parse_duration(value)) if isinstance(value, str) else value


class _Form(Reference):
    grace: Annotated[int, Field(ge=0), BeforeValidator(_seconds)] | None = None


class Delete:
    """`grace` is in seconds, or a duration."""

    def __init__(self, body: Any, scope: Scope, place: Place | None) -> None:
        self._form = validate(_Form, scope.resolve(body, place), place)
        self._place = place

    def facts(self) -> Facts:
        return Facts(references=[(self._form, self._place)])

    def write(self, _: Run, /) -> Write | None:
        return Write.OTHER

    async def perform(self, run: Run, _: Pacer, /) -> None:
        resource, objects = await find_existing(run, self._form)

        async def delete(obj: Obj) -> None:
            with suppress(NotFoundError):
                await run.writer.delete(resource, obj, grace=self._form.grace)

        await gather(map(delete, objects))
