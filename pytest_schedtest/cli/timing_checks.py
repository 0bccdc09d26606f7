"""Measures how soon a scheduler tries and retries a pod, and compares that with the target file."""

import itertools
import math
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pytest_schedtest.cli.machine_checks import Check
from pytest_schedtest.files.scalars import format_duration
from pytest_schedtest.harness.checks.monitor import UnmetConditions
from pytest_schedtest.harness.runner.scenario_runner import ScenarioRunner
from pytest_schedtest.target.model import Target

_PODS = 5
_FAILED_BINDS = 5
"""No built-in scenario waits for more retries than this."""
_LEAST_WAIT = 12.0
_NOISE = 0.15
"""The seconds that an idle scheduler and its helpers may need for one pod."""
_FAR_TOO_HIGH = 4


@dataclass(frozen=True)
class Timings:
    """What was measured, in seconds."""

    period: float
    """How long a pod waited that was created just after the last one was bound."""
    wake_up: float
    """How long a refused pod waited after a change that let it fit."""
    retry: float | None
    """The longest pause between two failed binds. None if a failed bind was not tried again."""

    @property
    def backoff(self) -> float:
        return max(max(self.wake_up, self.retry or 0) - self.period, 0)


async def measure_timings(runner: ScenarioRunner) -> Timings:
    """Runs the measurements as one scenario. Raises Failure if the scheduler does not place a pod."""
    target = runner.state.target
    within = f"{max(_LEAST_WAIT, 2 * (target.max_backoff + target.retry_period)):.0f}s"
    runner.synchronizes = False  # Waiting for the scheduler before each step would hide its timers.

    async def seconds_until_bound(pod: str, change: Any) -> float:
        await runner.perform_steps([{"create": change}])
        began = time.monotonic()
        await runner.perform_steps([{"expect": {"pod": pod, "is": "bound", "within": within}}])
        return time.monotonic() - began

    await seconds_until_bound("first", [{"node": "n1"}, {"pod": "first"}])
    period = min([await seconds_until_bound(f"p{i}", {"pod": f"p{i}"}) for i in range(_PODS)])
    await runner.perform_steps([{"create": {"pod": "choosy", "spec": {"nodeSelector": {"zone": "b"}}}}])
    if runner.installed.answers_canaries:
        with suppress(UnmetConditions):
            await runner.perform_steps([{"expect": {"pod": "choosy", "is": "unschedulable"}}])
    wake_up = await seconds_until_bound("choosy", {"node": "n2", "labels": {"zone": "b"}})
    return Timings(period, wake_up, await _longest_retry(runner, within) if target.components else 0)


async def _longest_retry(runner: ScenarioRunner, within: str) -> float | None:
    # After a 500, a scheduler may repeat the request at once, and those pauses say nothing of its back-off.
    fault = {"request": "bind", "pod": "failing", "do": "fail", "status": 504}
    fault |= {"as": "errors", "optional": True}
    await runner.perform_steps([{"fault": fault}, {"create": {"pod": "failing"}}])
    moments, pauses = runner.state.faults.by_name["errors"].fired, []
    with suppress(UnmetConditions):
        for count in range(1, _FAILED_BINDS + 2):
            tried = {"requests": "bind", "pod": "failing", "count": {"min": count}, "within": within}
            await runner.perform_steps([{"expect": tried}])
            pauses = [b - a for a, b in itertools.pairwise(moments[: _FAILED_BINDS + 1])]
            if len(pauses) >= 3 and max(pauses[-3:]) < 1.2 * min(pauses[-3:]):
                break  # The back-off has stopped growing.
    return max(pauses, default=None)


def compare_timings(target: Target, timings: Timings, scale: float) -> Iterator[Check]:
    """Yields what was measured, and a warning for each of the file's values that is far from it."""
    retry = "did not retry" if timings.retry is None else f"retried within {format_duration(timings.retry)}"
    text = (
        f"a new pod waited {format_duration(timings.period)}, and a refused one "
        f"{format_duration(timings.wake_up)}; it {retry} after a failed bind"
    )
    yield Check("warning" if timings.retry is None else "ok", "timing", text)
    better = corrected(target, timings, scale)
    for key, old, new in (
        ("retryPeriod", target.retry_period, better.retry_period),
        ("maxBackoff", target.max_backoff, better.max_backoff),
    ):
        if new != old:
            effect = (
                "too low, so correct behaviour can fail" if new > old else "far too high, so a run is slow"
            )
            text = f"`{key}` is {format_duration(old)}, which is {effect}; set it to {format_duration(new)}"
            if key == "retryPeriod" and new < old:
                text += ", unless the scheduler also retries refused pods on a slower timer"
            yield Check("warning", "timing", text)


def corrected(target: Target, timings: Timings, scale: float) -> Target:
    """Returns the target itself if its timings suit the measured ones, or else a copy with better ones."""
    noise = _NOISE * scale
    period, backoff = target.retry_period, target.max_backoff
    if timings.period > 1.25 * period + noise or period > _FAR_TOO_HIGH * timings.period + 1:
        period = _round_up(timings.period)
    # A timer that ticks adds up to its tick, and the harness allows as much again, up to a second.
    allowed = backoff + min(backoff, 1) + period + 2 * noise
    is_far_too_high = timings.retry is not None and backoff > _FAR_TOO_HIGH * timings.backoff + 1
    if timings.backoff > allowed or is_far_too_high:
        backoff = _round_up(timings.backoff)
    if (period, backoff) == (target.retry_period, target.max_backoff):
        return target
    return target.model_copy(update={"retry_period": period, "max_backoff": backoff})


def _round_up(seconds: float) -> float:
    return math.ceil(seconds * 10) / 10
