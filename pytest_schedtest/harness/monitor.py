"""Checking conditions after every event, so that no passing state is missed."""

from collections.abc import Callable
from types import TracebackType
from typing import Self

from pytest_schedtest.harness.errors import Failure
from pytest_schedtest.harness.probes import Probe
from pytest_schedtest.harness.record import Event
from pytest_schedtest.harness.run import Run


class Monitor:
    """While entered, it keeps its probes current and then calls `judge`, as it does on entry."""

    def __init__(self, run: Run, probes: list[Probe], judge: Callable[[], None]) -> None:
        self._run = run
        self._probes = probes
        self._judge = judge

    def __enter__(self) -> Self:
        self._run.record.listeners.append(self._on_event)
        self._judge()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._run.record.listeners.remove(self._on_event)

    def _on_event(self, event: Event) -> None:
        for probe in self._probes:
            probe.update(event)
        self._judge()


def failure_of(probes: list[Probe], how: str, *, awaiting: bool = False) -> Failure:
    """The failure of those probes, as they stand now. `how` is like `within 5s`."""
    wanted = ", and ".join(probe.condition.describe() for probe in probes)
    failure = Failure(
        f"expected {wanted} {how}".strip(),
        expected=f"{wanted} {how}".strip(),
        happened="; ".join(probe.explain() for probe in probes),
        about=[key for probe in probes for key in probe.about()],
        awaited=[key for probe in probes for key in probe.awaited()] if awaiting else [],
    )
    failure.conditions, failure.timed_out = [probe.condition for probe in probes], awaiting
    return failure
