"""`release`: ends faults."""

import time
from typing import Any, Literal

from pytest_schedtest.files.errors import InputError, Place, suggest
from pytest_schedtest.files.scalars import Identifier
from pytest_schedtest.files.validation import Model, validate
from pytest_schedtest.harness.deadlines import deadline
from pytest_schedtest.harness.pacing import Pacer, Write
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.scope import Scope
from pytest_schedtest.harness.steps.base import Facts
from pytest_schedtest.harness.steps.fault import ErrorStatus
from pytest_schedtest.proxy.faults.fault import DEFAULT_STATUS


class _Form(Model):
    fault: Identifier
    do: Literal["fail"] | None = None
    status: ErrorStatus | None = None


class Release:
    """Waits for the fault to have fired, so that a slow component meets it too."""

    def __init__(self, body: Any, scope: Scope, place: Place | None) -> None:
        body = scope.resolve(body, place)
        self._form = validate(_Form, body if isinstance(body, dict) else {"fault": body}, place)
        if self._form.status and not self._form.do:
            raise InputError("'status' goes with 'do: fail'; add that", place)

    def facts(self) -> Facts:
        return Facts(releases=[] if self._form.fault == "all" else [self._form.fault])

    def write(self, _: Run, /) -> Write | None:
        return Write.OTHER

    async def perform(self, run: Run, pacer: Pacer) -> None:
        name = self._form.fault
        if name != "all" and name not in run.faults:
            raise InputError(f"no fault is named {name!r}; {suggest(name, [*run.faults, 'all'])}")
        faults = list(run.history.faults) if name == "all" else [run.faults[name]]
        began = time.monotonic()
        owed = [fault for fault in faults if fault in run.owed_faults]
        await run.wait(lambda: all(fault.fired for fault in owed), lambda: deadline(run, began))
        run.require_fired(owed)
        await pacer.rest(start_pods=False)  # A reply that is to be held has arrived.
        held = run.history.held()
        for fault in faults:
            fault.release((self._form.status or DEFAULT_STATUS) if self._form.do else None)
        run.site.notifier.notify()
        await run.site.wait(
            lambda: all(call.ended or call.held_by not in faults for call in held), "held requests"
        )
        pacer.resend()
