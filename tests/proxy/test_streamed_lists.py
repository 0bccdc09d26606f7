"""A streamed list is delivered, paused and rewritten as a list followed by a watch would be."""

import asyncio
from unittest import mock

import aiohttp
import orjson
import pytest

from pytest_schedtest.proxy.delivery import Change
from pytest_schedtest.proxy.recording.callers import Subscription
from pytest_schedtest.proxy.relay import WatchRelay
from pytest_schedtest.proxy.transport.calls import Call

STREAMED = {
    "sendInitialEvents": "true",
    "resourceVersionMatch": "NotOlderThan",
    "resourceVersion": "",
    "allowWatchBookmarks": "true",
}
END = {"k8s.io/initial-events-end": "true"}


def summary(event):
    return event["type"], event["object"]["metadata"].get("name", "")


async def stream(bench, **query):
    """Streams the config maps, of which there is one, and returns the events that follow it."""
    await bench.add_map("listed")
    events = await bench.watch(**STREAMED | query)
    first = await anext(events)
    if first.get("code") == 422:
        pytest.skip("this etcd is too old for streamed lists")
    assert summary(first) == ("ADDED", "listed")
    return events


def test_nothing_is_delivered_before_the_closing_bookmark():
    """The objects come in no order, and a client applies them only at the end."""
    events = [
        ("ADDED", {"resourceVersion": "9"}),
        ("ADDED", {"resourceVersion": "5", "annotations": END}),
        ("BOOKMARK", {"resourceVersion": "7"}),
        ("BOOKMARK", {"resourceVersion": "10", "annotations": END}),
        ("ADDED", {"resourceVersion": "11"}),
    ]

    async def positions():
        source, sent = aiohttp.StreamReader(mock.Mock(), 2**16, loop=asyncio.get_running_loop()), []
        for kind, metadata in events:
            source.feed_data(orjson.dumps({"type": kind, "object": {"metadata": metadata}}) + b"\n")
        source.feed_eof()
        watch = Subscription(Call("component", "watch", "", streamed=True), STREAMED)
        relay = WatchRelay(
            watch, mock.AsyncMock(), bytes, mock.AsyncMock(), lambda: sent.append(watch.position)
        )
        await relay.run(source)
        return sent

    assert asyncio.run(positions()) == [10, 11]


async def test_delivers_a_deletion_that_came_before(bench):
    """No object shows that change, so only the bookmark can."""
    await stream(bench)
    listed = await bench.admin.call("GET", f"{bench.maps}/listed")
    await bench.admin.call("DELETE", f"{bench.maps}/listed")
    now = int((await bench.admin.call("GET", bench.maps))["metadata"]["resourceVersion"])
    await bench.watch(**STREAMED)
    await bench.delivered(Change(("", "configmaps"), listed, None, now))
    assert [watch.position >= now for watch in bench.caller.watches] == [True, True]


async def test_pause_withholds_only_what_follows_the_list(bench):
    fault = bench.arm("pause")
    events = await stream(bench)
    assert summary(await anext(events)) == ("BOOKMARK", "")
    await assert_withheld_until_release(bench, events, fault)


async def test_pause_without_bookmarks(bench):
    """Nothing marks the end of the list then, and the watch can be paused all the same."""
    events = await stream(bench, allowWatchBookmarks="false")
    await assert_withheld_until_release(bench, events, bench.arm("pause"))


async def assert_withheld_until_release(bench, events, fault):
    witness = bench.admin.stream(bench.maps, {"watch": "1", "fieldSelector": "metadata.name=later"})
    change = await bench.add_map("later")
    await anext(witness)
    await witness.aclose()
    assert [watch.position < change.version for watch in bench.caller.watches] == [True]
    fault.release()
    bench.proxy.notifier.notify()
    assert summary(await anext(events)) == ("ADDED", "later")
    await bench.delivered(change)


async def test_expiry(bench):
    """The caller is then waited for until it has streamed the list again."""
    events = await stream(bench)
    await anext(events)
    bench.arm("expire", times=1)
    assert [event["object"]["code"] async for event in events] == [410]
    await bench.until(lambda: not bench.caller.watches)
    change = await bench.add_map("missed")
    waiting = asyncio.create_task(bench.delivered(change))
    await bench.map_names()
    assert not waiting.done()
    await bench.watch(**STREAMED)
    await waiting
    assert [watch.is_listing for watch in bench.caller.watches] == [False]


async def test_rewrite_makes_the_client_fall_back(bench):
    """The refusal does not use up the fault, and a plain watch is not refused."""
    await bench.add_map("a")
    fault = bench.arm("rewrite", "list", merge={"items": []}, times=1)
    assert (await bench.send("GET", bench.maps, params={"watch": "1", **STREAMED}))[0] == 422
    assert (bench.history.calls[0].outcome, fault.fired) == (None, [])
    assert summary(await anext(await bench.watch(resourceVersion=""))) == ("ADDED", "a")
    assert (await bench.send("GET", bench.maps))[1]["items"] == []
