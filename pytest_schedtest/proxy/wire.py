"""The way back to a caller, in either version of HTTP."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Protocol

from pytest_schedtest.proxy.upstream import Outgoing, Reply


class Wire(Protocol):
    """One answers one request. Its methods raise OSError if the caller has gone."""

    async def respond(self, reply: Reply) -> None: ...

    async def open(self, headers: Mapping[str, str]) -> None:
        """Begin a watch's answer, which ends when its handler returns."""

    async def write(self, data: bytes) -> None: ...

    def hang_up(self) -> None:
        """Break off this answer, begun or not, and no other."""


Handler = Callable[[Outgoing, Wire], Awaitable[None]]
"""It is cancelled if the caller hangs up."""
