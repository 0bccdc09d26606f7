"""The step `permit`."""

import time
from typing import Literal

from pytest_schedtest.files.scalars import ObjectName, Text
from pytest_schedtest.harness.model.conditions import Condition
from pytest_schedtest.harness.steps.base import Step, StepContext
from pytest_schedtest.harness.steps.expect import Expect
from pytest_schedtest.harness.steps.facts import StepFacts


class Permit(Step):
    """Allows or rejects a pod that was created with hold: true. It first waits until the pod is held."""

    verb = "permit"

    pod: ObjectName
    """The name of the held pod."""
    namespace: Text | None = None
    """The pod's namespace. The default is the scenario's own."""
    do: Literal["allow", "reject"]

    def facts(self) -> StepFacts:
        return StepFacts(references=[(self._held(), self._place)], answers=[self.pod], needs=["permit"])

    async def perform(self, context: StepContext, /) -> None:
        (pod,) = await Expect.of([self._held()]).observe(context)
        await context.permit.answer(pod or {}, allow=self.do == "allow")
        if self.do == "reject":
            context.state.rejected_at = time.monotonic()

    def _held(self) -> Condition:
        return Condition.model_construct(pod=self.pod, namespace=self.namespace, is_="held")
