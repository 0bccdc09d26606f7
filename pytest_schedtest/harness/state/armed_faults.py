"""The faults that a scenario's steps have armed."""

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
