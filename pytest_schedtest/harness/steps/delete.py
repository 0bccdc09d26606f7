"""The step `delete`."""

import math
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from pytest_schedtest.files.scalars import parse_duration
from pytest_schedtest.harness.environment.concurrency import run_concurrently
from pytest_schedtest.harness.model.references import Reference
from pytest_schedtest.harness.steps.base import Step, StepContext
from pytest_schedtest.harness.steps.facts import StepFacts


def _seconds(value: Any) -> Any:
    return math.ceil(parse_duration(value)) if isinstance(value, str) else value


class Delete(Step, Reference):
    """Deletes objects. It does not wait until they are gone."""

    verb = "delete"

    grace: Annotated[int, Field(ge=0), BeforeValidator(_seconds)] | None = None
    """The grace period, in seconds or as a duration."""

    def facts(self) -> StepFacts:
        return StepFacts(references=[(self, self._place)])

    async def perform(self, context: StepContext, /) -> None:
        resource, objects = await context.resolver.find_existing(self)
        await run_concurrently(
            context.state.writer.delete(resource, obj, grace=self.grace) for obj in objects
        )
