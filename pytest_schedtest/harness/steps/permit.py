"""`permit`: answers for a held pod."""

import time
from typing import Any, Literal

from pytest_schedtest.files.errors import Place
from pytest_schedtest.files.scalars import ObjectName, Text
from pytest_schedtest.files.validation import Model, validate
from pytest_schedtest.harness.conditions import Condition
from pytest_schedtest.harness.pacing import Pacer, Write
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.scope import Scope
from pytest_schedtest.harness.steps.base import Facts
from pytest_schedtest.harness.steps.expect import await_conditions


class _Form(Model):
    pod: ObjectName
    namespace: Text | None = None
    do: Literal["allow", "reject"]


class Permit:
    """Waits until the pod is held, since an answer that came sooner would answer nothing."""

    def __init__(self, body: Any, scope: Scope, place: Place | None) -> None:
        self._form = validate(_Form, scope.resolve(body, place), place)
        self._held = Condition.model_construct(pod=self._form.pod, namespace=self._form.namespace, is_="held")
        self._place = place

    def facts(self) -> Facts:
        return Facts(references=[(self._held, self._place)], answers=[self._form.pod], needs=["permit"])

    def write(self, _: Run, /) -> Write | None:
        return Write.OTHER

    async def perform(self, run: Run, pacer: Pacer) -> None:
        pod = await await_conditions(run, pacer, [self._held])
        await run.driver.answer(pod, allow=self._form.do == "allow")
        if self._form.do == "reject":
            run.rejected_at = time.monotonic()
