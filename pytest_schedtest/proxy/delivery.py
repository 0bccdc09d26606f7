"""Waiting until the components have been sent what has changed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.proxy.callers import Caller, Delivery, View
from pytest_schedtest.proxy.server import Proxy

BY_WATCH = 5.0
"""Seconds in which an open watch delivers a change, on a machine of the usual speed."""


class Change(NamedTuple):
    """One object's addition, modification or deletion."""

    resource_id: tuple[str, str]
    old: Obj | None
    new: Obj | None
    version: int


def first_deliveries(
    changes: Sequence[Change], deliveries: Iterable[Delivery]
) -> Iterator[tuple[int, Delivery]]:
    """Each change's index, with what first brought it to each caller that asked for it."""
    owed: dict[object, list[int]] = {}
    for delivery in deliveries:
        view = delivery.view
        if (reader := (view.call.by, view.scope)) not in owed:
            same = [
                index for index, change in enumerate(changes) if change.resource_id == view.call.resource_id
            ]
            owed[reader] = [index for index in reversed(same) if any(map(view.covers, changes[index][1:3]))]
        while owed[reader] and changes[owed[reader][-1]].version <= delivery.position:
            yield owed[reader].pop(), delivery


async def wait_delivered(proxy: Proxy, changes: Iterable[Change], *, by_watch: float, by_list: float) -> None:
    """Wait on each unpaused watch or repeated list that selects a changed object, for at most so long.

    A watch that a fault has ended is waited for as a watch: its caller is about to read again.
    """
    newest_first: dict[tuple[str, str], list[Change]] = {}
    for change in sorted(changes, key=lambda change: -change.version):
        newest_first.setdefault(change.resource_id, []).append(change)
    needed: dict[object, int] = {}
    history = proxy.history

    def is_behind(view: View) -> bool:
        if view.scope not in needed:
            candidates = newest_first.get(view.call.resource_id, ())
            needed[view.scope] = next((c.version for c in candidates if any(map(view.covers, c[1:3]))), 0)
        return view.position < needed[view.scope]

    def polls(caller: Caller) -> list[View]:
        return [view for view in caller.unwatched() if not (view.ending or history.obstructs(view.call))]

    def watches(caller: Caller) -> list[View]:
        return [
            *(view for view in caller.watches if not history.faults.pausing(view.call)),
            *(view for view in caller.unwatched() if view.ending and not history.obstructs(view.call)),
        ]

    def behind(views: Callable[[Caller], Iterable[View]]) -> list[tuple[Caller, View]]:
        return [(caller, view) for caller in proxy.callers() for view in views(caller) if is_behind(view)]

    async def wait(views: Callable[[Caller], Iterable[View]], seconds: float) -> None:
        if not await proxy.pulse.until(lambda: not behind(views), seconds):
            for caller, view in behind(views):
                caller.lists.pop(view.scope, None)  # It was read once, and is not coming back for more.

    await wait(polls, by_list)
    await wait(watches, by_watch)
    await wait(polls, by_list)  # A caller that had lost its watch may have listed from a stale cache.
