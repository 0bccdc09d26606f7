"""Waiting until the components have been sent what has changed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.proxy.callers import Caller, Delivery, Subscription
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
        subscription = delivery.subscription
        if (reader := (subscription.call.by, subscription.scope)) not in owed:
            same = [
                index
                for index, change in enumerate(changes)
                if change.resource_id == subscription.call.resource_id
            ]
            owed[reader] = [
                index for index in reversed(same) if any(map(subscription.covers, changes[index][1:3]))
            ]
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

    def is_behind(subscription: Subscription) -> bool:
        if subscription.scope not in needed:
            candidates = newest_first.get(subscription.call.resource_id, ())
            needed[subscription.scope] = next(
                (c.version for c in candidates if any(map(subscription.covers, c[1:3]))), 0
            )
        return subscription.position < needed[subscription.scope]

    def polls(caller: Caller) -> list[Subscription]:
        return [
            subscription
            for subscription in caller.unwatched()
            if not (subscription.ending or history.obstructs(subscription.call))
        ]

    def watches(caller: Caller) -> list[Subscription]:
        return [
            *(
                subscription
                for subscription in caller.watches
                if not history.faults.pausing(subscription.call)
            ),
            *(
                subscription
                for subscription in caller.unwatched()
                if subscription.ending and not history.obstructs(subscription.call)
            ),
        ]

    def behind(
        subscriptions: Callable[[Caller], Iterable[Subscription]],
    ) -> list[tuple[Caller, Subscription]]:
        return [
            (caller, subscription)
            for caller in proxy.callers()
            for subscription in subscriptions(caller)
            if is_behind(subscription)
        ]

    async def wait(subscriptions: Callable[[Caller], Iterable[Subscription]], seconds: float) -> None:
        if not await proxy.notifier.until(lambda: not behind(subscriptions), seconds):
            for caller, subscription in behind(subscriptions):
                caller.lists.pop(
                    subscription.scope, None
                )  # It was read once, and is not coming back for more.

    await wait(polls, by_list)
    await wait(watches, by_watch)
    await wait(polls, by_list)  # A caller that had lost its watch may have listed from a stale cache.
