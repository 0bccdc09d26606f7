"""Every fault does to a request or a watch what its name says, and no more."""

import asyncio

import aiohttp
import pytest

from pytest_schedtest.proxy.faults.fault import Fault
from pytest_schedtest.proxy.faults.patterns import Pattern


def create(bench, name="a"):
    return asyncio.create_task(bench.send("POST", bench.maps, json={"metadata": {"name": name}}))


@pytest.mark.parametrize(("status", "answer"), [(None, 500), (429, 429), (503, 503)])
async def test_fail(bench, status, answer):
    """The request goes no further, and its answer has no hint on which a client would retry unseen."""
    bench.arm("fail", "create", status=status)
    response = await bench.request("POST", bench.maps, json={"metadata": {"name": "a"}})
    body = await response.json()
    assert (response.status, body["kind"], body["code"]) == (answer, "Status", answer)
    assert "Retry-After" not in response.headers
    assert "details" not in body
    assert (await bench.send("GET", bench.maps))[1]["items"] == []


async def test_times_and_order(bench):
    """The first fault that is still armed takes a request; one without `times` acts until released."""
    bench.arm("fail", "create", status=409, times=2)
    endless = bench.arm("fail", "create", status=503)
    assert [(await create(bench))[0] for _ in range(4)] == [409, 409, 503, 503]
    endless.release()
    assert (await create(bench))[0] == 201


@pytest.mark.parametrize(
    ("action", "error", "while_held", "afterwards"),
    [
        ("hold", None, [], ["a"]),
        ("hold", 503, [], []),
        ("hold-reply", None, ["a"], ["a"]),
        ("hold-reply", 503, ["a"], ["a"]),
    ],
)
async def test_hold(bench, action, error, while_held, afterwards):
    """A held request has no effect yet, a held reply has; either can be released as an error."""
    fault = bench.arm(action, "create")
    request = create(bench)
    await bench.until(bench.history.held)
    assert await bench.map_names() == while_held
    assert (request.done(), bench.history.is_writing()) == (False, False)
    fault.release(error)
    assert (await request)[0] == (error or 201)
    assert await bench.map_names() == afterwards
    assert bench.history.calls[0].told_success == (error is None)


async def test_lose_reply(bench):
    """The write lands, and the caller gets a dead connection or the chosen error."""
    bench.arm("lose-reply", "create", times=1)
    bench.arm("lose-reply", "create", status=504)
    with pytest.raises(aiohttp.ClientConnectionError):
        await create(bench, "a")
    assert (await create(bench, "b"))[0] == 504
    assert await bench.map_names() == ["a", "b"]
    assert [(call.took_effect, call.told_success) for call in bench.history.calls] == [(True, False)] * 2


async def test_hang_up(bench):
    """A held request lands even if its caller has gone, and the caller was told nothing."""
    fault = bench.arm("hold", "create")
    request = create(bench)
    await bench.until(bench.history.held)
    await bench.watch()
    await bench.session.close()
    with pytest.raises(aiohttp.ClientError):
        await request
    await bench.until(lambda: not bench.caller.watches)
    await bench.map_names()  # A round trip, in which the proxy sees the other connection close too.
    fault.release()
    await bench.until(lambda: not bench.history.open)
    assert await bench.map_names() == ["a"]
    assert bench.history.calls[0].status is None


async def test_end_of_scenario(bench):
    """What is still held is refused, so that it can't land in the next scenario."""
    bench.arm("hold", "create")
    request = create(bench)
    await bench.until(bench.history.held)
    bench.proxy.record(None)
    assert ((await request)[0], await bench.map_names()) == (503, [])


@pytest.mark.parametrize("opened", ["before", "during"])
async def test_pause(bench, opened):
    """A paused watch is sent nothing and is not waited for, and then gets all that it missed."""
    events = await bench.watch() if opened == "before" else None
    fault = bench.arm("pause")
    events = events or await bench.watch()
    changes = [await bench.add_map(name) for name in "ab"]
    await bench.delivered(*changes)
    await bench.map_names()
    assert all(view.position < changes[0].version for view in bench.caller.watches)
    fault.release()
    bench.proxy.notifier.notify()
    assert [(await anext(events))["object"]["metadata"]["name"] for _ in changes] == ["a", "b"]


async def test_cut(bench):
    """Open watches break, once: the next one works."""
    events = await bench.watch()
    bench.arm("cut", times=1)
    with pytest.raises(aiohttp.ClientError):
        await anext(events)
    events = await bench.watch()
    await bench.add_map("a")
    assert (await anext(events))["type"] == "ADDED"


async def test_expire(bench):
    """The watch ends with a 410 and without what a pause withheld. `times` carries over to the next."""
    events = await bench.watch()
    pause = bench.arm("pause")
    await bench.add_map("a")
    bench.arm("expire", times=2)
    pause.release()
    assert [(event["type"], event["object"]["code"]) async for event in events] == [("ERROR", 410)]
    assert [event["type"] async for event in await bench.watch()] == ["ERROR"]


async def test_after(bench):
    """So many matching requests go by first."""
    bench.arm("fail", "create", after=2, times=1)
    assert [(await create(bench, name))[0] for name in "abcd"] == [201, 201, 500, 201]


async def test_rewrite(bench):
    """Only the reply changes, with or without a closing slash on the path."""
    real = await bench.admin.call("GET", "/version")
    bench.proxy.arm(
        Fault(action="rewrite", pattern=Pattern(path="/version"), merge={"gitVersion": "v1.2.3+x"})
    )
    for path in ("/version", "/version/"):
        assert await bench.send("GET", path) == (200, real | {"gitVersion": "v1.2.3+x"})
    assert "gitVersion" not in (await bench.send("GET", bench.maps))[1]
