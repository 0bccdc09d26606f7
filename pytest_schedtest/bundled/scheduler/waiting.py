"""The pods that Permit plugins hold."""

import asyncio
from dataclasses import dataclass

from pytest_schedtest.bundled.scheduler.plugin import Refusal


@dataclass
class _Hold:
    timers: dict[str, asyncio.TimerHandle]
    """By plugin, until it allows the pod."""
    verdict: asyncio.Future[Refusal | None]


class WaitingRoom:
    """A pod goes on when all its plugins have allowed it, and back when any rejects it or times out."""

    def __init__(self) -> None:
        self._holds: dict[str, _Hold] = {}

    def hold(self, uid: str, waits: dict[str, float]) -> asyncio.Future[Refusal | None]:
        loop = asyncio.get_running_loop()
        timers = {
            plugin: loop.call_later(
                seconds, self.end, uid, Refusal(f"not allowed within {seconds:g}s", plugin=plugin)
            )
            for plugin, seconds in waits.items()
        }
        self._holds[uid] = _Hold(timers, loop.create_future())
        return self._holds[uid].verdict

    def allow(self, uid: str, plugin: str) -> None:
        if (hold := self._holds.get(uid)) and plugin in hold.timers:
            hold.timers.pop(plugin).cancel()
            if not hold.timers:
                self.end(uid, None)

    def end(self, uid: str, verdict: Refusal | None) -> bool:
        """Whether the pod was waiting."""
        hold = self._holds.pop(uid, None)
        if hold is None:
            return False
        for timer in hold.timers.values():
            timer.cancel()
        if not hold.verdict.done():
            hold.verdict.set_result(verdict)
        return True
