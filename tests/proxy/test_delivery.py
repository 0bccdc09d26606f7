"""Waiting for delivery ends when, and only when, each reader that selects a change has been sent it."""

import asyncio

import pytest


async def still_waiting(bench, change):
    """A wait that has outlasted a round trip to the API server."""
    waiting = asyncio.create_task(bench.delivered(change))
    await bench.map_names()
    assert not waiting.done()
    return waiting


async def test_watch(bench):
    """An open watch is waited for."""
    await bench.watch()
    fault = bench.arm("pause")
    change = await bench.add_map("a")
    fault.release()
    bench.proxy.notifier.notify()
    await bench.delivered(change)
    assert [view.position for view in bench.caller.watches] == [change.version]


@pytest.mark.parametrize("query", [{"labelSelector": "app=x"}, {"fieldSelector": "metadata.name!=a"}])
async def test_selector(bench, query):
    """A watch that will never get the change is not waited for."""
    await bench.watch(**query)
    change = await bench.add_map("a", app="y")
    await bench.delivered(change)
    assert [view.position < change.version for view in bench.caller.watches] == [True]


async def test_leaving_a_selector(bench):
    """An object that stops matching is a change for whoever selected it."""
    added = await bench.add_map("a", app="x")
    await bench.send("GET", bench.maps, params={"labelSelector": "app=x"})
    new = await bench.admin.call("PUT", f"{bench.maps}/a", {"metadata": {"name": "a"}})
    left = added._replace(old=added.new, new=new, version=int(new["metadata"]["resourceVersion"]))
    waiting = await still_waiting(bench, left)
    assert (await bench.send("GET", bench.maps, params={"labelSelector": "app=x"}))[1]["items"] == []
    await waiting


async def test_single_list(bench):
    """A list that is not repeated is waited for once, and for a bounded time."""
    await bench.send("GET", bench.maps)
    change = await bench.add_map("a")
    await bench.delivered(change, by_list=0)
    await bench.delivered(change)
    assert not bench.caller.lists


async def test_lost_watch(bench):
    """A caller whose watch was ended gets a watch's time to come back, however short a poller's is."""
    events = await bench.watch()
    bench.arm("expire", times=1)
    assert len([event async for event in events]) == 1
    await bench.until(lambda: not bench.caller.watches)
    change = await bench.add_map("a")
    waiting = asyncio.create_task(bench.delivered(change, by_list=0))
    await bench.map_names()
    assert not waiting.done()
    await bench.send("GET", bench.maps)
    await waiting


@pytest.mark.parametrize("action", ["hold", "fail"])
async def test_obstructed_list(bench, action):
    """A poller that a fault keeps from listing is not waited for, and not forgotten."""
    await bench.send("GET", bench.maps)
    fault = bench.arm(action, "list")
    change = await bench.add_map("a")
    request = asyncio.create_task(bench.send("GET", bench.maps))
    await bench.delivered(change)
    assert bench.caller.lists
    fault.release(503)
    await request
