"""The proxy as Go clients meet it: many requests on one HTTP/2 connection."""

import asyncio
import ssl
from collections import defaultdict

import httpx
import orjson
import pytest
from h2 import events
from h2.connection import H2Connection
from yarl import URL


class OneReader:
    """A client for requests that overlap. It sends them without waiting for the proxy's settings.

    With httpx, each request reads the socket in turn, and a held one can keep its turn while another's
    reply lies in the buffer.
    """

    async def connect(self, bench):
        tls = ssl.create_default_context(cadata=bench.proxy.authority.pem.decode())
        tls.set_alpn_protocols(["h2"])
        url = URL(bench.proxy.url)
        self.reader, self.writer = await asyncio.open_connection(url.host, url.port, ssl=tls)
        bench.exits.push_async_callback(self.writer.wait_closed)
        bench.exits.callback(self.writer.close)
        self.headers = [
            (":method", "POST"),
            (":scheme", "https"),
            (":authority", url.authority),
            (":path", bench.maps),
            ("authorization", f"Bearer {bench.caller.token}"),
            ("content-type", "application/json"),
        ]
        self.machine, self.bodies, self.ended = H2Connection(), defaultdict(bytes), set()
        self.machine.initiate_connection()
        return self

    def create(self, name):
        stream = self.machine.get_next_available_stream_id()
        self.machine.send_headers(stream, self.headers)
        self.machine.send_data(stream, orjson.dumps({"metadata": {"name": name}}), end_stream=True)
        self.writer.write(self.machine.data_to_send())
        return stream

    async def name_in_reply(self, stream):
        while stream not in self.ended:
            data = await self.reader.read(2**16)
            assert data, "the proxy hung up"
            for event in self.machine.receive_data(data):
                if isinstance(event, events.DataReceived):
                    self.bodies[event.stream_id] += event.data
                    self.machine.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
                elif isinstance(event, events.StreamEnded):
                    self.ended.add(event.stream_id)
            self.writer.write(self.machine.data_to_send())
        return orjson.loads(self.bodies[stream])["metadata"]["name"]


async def connect(bench):
    client = httpx.AsyncClient(
        base_url=bench.proxy.url,
        headers={"Authorization": f"Bearer {bench.caller.token}"},
        verify=ssl.create_default_context(cadata=bench.proxy.authority.pem.decode()),
        http1=False,
        http2=True,
        trust_env=False,
        timeout=None,  # noqa: S113 - the bench has its own
    )
    return await bench.exits.enter_async_context(client)


async def watch(bench, client):
    now = (await bench.admin.call("GET", bench.maps))["metadata"]["resourceVersion"]
    request = client.build_request("GET", bench.maps, params={"watch": "1", "resourceVersion": now})
    response = await client.send(request, stream=True)
    bench.exits.push_async_callback(response.aclose)
    lines = response.aiter_lines()
    bench.exits.push_async_callback(lines.aclose)
    return lines


def create(bench, client, name, value=""):
    return client.post(bench.maps, json={"metadata": {"name": name}, "data": {"value": value}})


async def test_more_than_a_window_passes_each_way(bench):
    client = await connect(bench)
    for number in range(20):
        assert (await create(bench, client, f"m{number}", "x" * 900_000)).status_code == 201
    listing = await client.get(bench.maps)
    assert listing.http_version == "HTTP/2"
    assert [len(item["data"]["value"]) for item in listing.json()["items"]] == [900_000] * 20


async def test_a_burst_is_not_held_up_by_a_held_request(bench):
    client, fault = await OneReader().connect(bench), bench.arm("hold", "create", times=1)
    held = client.create("held")
    await bench.until(bench.history.held)
    names = [f"m{number}" for number in range(250)]
    streams = [client.create(name) for name in names]
    assert [await client.name_in_reply(stream) for stream in streams] == names
    assert held not in client.ended
    fault.release()
    assert await client.name_in_reply(held) == "held"


async def test_a_lost_reply_costs_no_other_request(bench):
    client = await connect(bench)
    lines = await watch(bench, client)
    bench.arm("lose-reply", "create", times=1)
    with pytest.raises(httpx.RemoteProtocolError, match="StreamReset"):
        await create(bench, client, "lost")
    assert '"name":"lost"' in await anext(lines)
    assert [call.told_success for call in bench.history.calls if call.is_write] == [False]


async def test_a_cut_watch_ends(bench):
    client = await connect(bench)
    lines = await watch(bench, client)
    bench.arm("cut", times=1)
    assert [line async for line in lines] == []
    assert (await create(bench, client, "a")).status_code == 201


async def test_a_caller_that_hangs_up_watches_no_more(bench):
    client = await connect(bench)
    await watch(bench, client)
    assert len(bench.caller.watches) == 1
    await client.aclose()
    await bench.until(lambda: not bench.caller.watches)


async def test_a_stranger_is_refused(bench):
    client = await connect(bench)
    reply = await client.post(bench.maps, headers={"Authorization": "Bearer guess"}, content=b"x" * 100_000)
    assert reply.status_code == 401
    assert bench.history.calls == []
