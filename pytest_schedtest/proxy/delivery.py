"""Finds out when changes have been delivered to the components, and waits for that."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.proxy.recording.callers import Caller, Delivery, Subscription
from pytest_schedtest.proxy.server import Proxy

BY_WATCH = 5.0
"""The seconds within which an open watch delivers a change, on a machine of the usual speed."""


class Change(NamedTuple):
    """Describes the addition, modification or deletion of one object."""

    resource_id: tuple[str, str]
    old: Obj | None
    new: Obj | None
    version: int

    @property
    def obj(self) -> Obj:
        """The object after the change, or its last state if it was deleted."""
        return self.new or self.old or {}

    def concerns(self, subscription: Subscription) -> bool:
        is_same_resource = self.resource_id == subscription.call.resource_id
        return is_same_resource and (subscription.covers(self.old) or subscription.covers(self.new))


def first_deliveries(
    changes: Sequence[Change], deliveries: Iterable[Delivery]
) -> Iterator[tuple[int, Delivery]]:
    """Yields each change's index and its first delivery, for each list or watch that selects the change."""
    undelivered: dict[object, list[int]] = {}
    for delivery in deliveries:
        subscription = delivery.subscription
        if (reader := (subscription.call.by, subscription.scope)) not in undelivered:
            undelivered[reader] = [i for i, change in enumerate(changes) if change.concerns(subscription)][
                ::-1
            ]
        while undelivered[reader] and changes[undelivered[reader][-1]].version <= delivery.position:
            yield undelivered[reader].pop(), delivery


async def wait_delivered(proxy: Proxy, changes: Iterable[Change], *, by_watch: float, by_list: float) -> None:
    """Waits until the components' unpaused watches and polled lists have been sent the changes they select.

    `by_watch` and `by_list` are time-outs in seconds. A watch that a fault has ended still counts as a watch,
    because its caller is about to read again.
    """
    newest_first = sorted(changes, key=lambda change: -change.version)
    needed: dict[object, int] = {}
    history = proxy.history

    def is_behind(subscription: Subscription) -> bool:
        if subscription.scope not in needed:
            needed[subscription.scope] = next(
                (c.version for c in newest_first if c.concerns(subscription)), 0
            )
        return subscription.position < needed[subscription.scope]

    def polls(caller: Caller) -> list[Subscription]:
        return [read for read in caller.unwatched() if not (read.ended_by or history.obstructs(read.call))]

    def watches(caller: Caller) -> list[Subscription]:
        ended = [read for read in caller.unwatched() if read.ended_by and not history.obstructs(read.call)]
        return [watch for watch in caller.watches if not history.faults.pausing(watch.call)] + ended

    def behind(select: Callable[[Caller], list[Subscription]]) -> list[tuple[Caller, Subscription]]:
        return [(caller, read) for caller in proxy.callers() for read in select(caller) if is_behind(read)]

    async def wait(select: Callable[[Caller], list[Subscription]], seconds: float) -> None:
        if not await proxy.notifier.until(lambda: not behind(select), seconds):
            for caller, read in behind(select):
                caller.lists.pop(read.scope, None)  # The caller has read it once, and does not poll it.

    await wait(polls, by_list)
    await wait(watches, by_watch)
    await wait(polls, by_list)  # A caller that had lost its watch may have listed from a stale cache.
