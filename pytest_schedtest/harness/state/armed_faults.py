"""The faults that a scenario's steps have armed."""

from collections.abc import Iterable

from pytest_schedtest.harness.model.errors import HarnessError, InapplicableError
from pytest_schedtest.harness.state.event_log import StepRecord
from pytest_schedtest.proxy.faults.fault import Fault


class ArmedFaults:
    """Holds a scenario's faults by name, and tracks which of them are required to fire."""

    def __init__(self) -> None:
        self.by_name: dict[str, Fault] = {}
        self.required: dict[Fault, StepRecord] = {}
        """The faults that are not optional, with the steps that armed them."""

    def all_fired(self) -> bool:
        return all(fault.fired for fault in self.required)

    def require_fired(self, faults: Iterable[Fault]) -> None:
        """Raises if one of these required faults never fired, since the scenario then tested nothing."""
        for fault in (fault for fault in faults if not fault.fired):
            if fault.on_watch:
                raise InapplicableError(
                    f"the target does not watch {fault.pattern.resource}, so that fault never fired"
                )
            step = self.required[fault]
            raise HarnessError(
                f"{step.place}: this fault never fired, so the scenario proved nothing: {step.text}\n"
                "No request matched it. Arm it before the step that leads to the request, or narrow it less."
            )
