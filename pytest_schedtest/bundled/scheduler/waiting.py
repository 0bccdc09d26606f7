"""Tracks the pods that wait at Permit."""

import asyncio
from dataclasses import dataclass

from pytest_schedtest.bundled.scheduler.interface import Refusal


@dataclass
class _WaitingPod:
    timers: dict[str, asyncio.TimerHandle]
    """The time-out of each plugin that has not allowed the pod yet."""
    result: asyncio.Future[Refusal | None]


class WaitingPods:
    """Holds each pod until all its plugins allow it, or one of them rejects it or times out."""

    def __init__(self) -> None:
        self._holds: dict[str, _WaitingPod] = {}

    def hold(self, uid: str, waits: dict[str, float]) -> asyncio.Future[Refusal | None]:
        loop = asyncio.get_running_loop()
        timers = {
            plugin: loop.call_later(
                seconds, self.end, uid, Refusal(f"not allowed within {seconds:g}s", plugin=plugin)
            )
            for plugin, seconds in waits.items()
        }
        self._holds[uid] = _WaitingPod(timers, loop.create_future())
        return self._holds[uid].result

    def allow(self, uid: str, plugin: str) -> None:
        if (hold := self._holds.get(uid)) and plugin in hold.timers:
            hold.timers.pop(plugin).cancel()
            if not hold.timers:
                self.end(uid, None)

    def end(self, uid: str, result: Refusal | None) -> bool:
        """Ends a pod's wait with a refusal, or with None to allow it. Returns whether it was waiting."""
        hold = self._holds.pop(uid, None)
        if hold is None:
            return False
        for timer in hold.timers.values():
            timer.cancel()
        if not hold.result.done():
            hold.result.set_result(result)
        return True
