"""Requests reach the real API server unchanged, and the history says what they were."""

import pytest

from pytest_schedtest.proxy.faults.patterns import Pattern
from pytest_schedtest.proxy.recording.callers import Caller

PROTOBUF = "application/vnd.kubernetes.protobuf"


def message(fields):
    """Protobuf for short texts and nested messages, by field number."""
    encoded = b""
    for number, value in fields.items():
        data = message(value) if isinstance(value, dict) else value.encode()
        size = [len(data)] if len(data) < 128 else [len(data) % 128 + 128, len(data) // 128]
        encoded += bytes([number * 8 + 2, *size]) + data
    return encoded


def protobuf(api_version, kind, fields):
    body = b"k8s\0" + message({1: {1: api_version, 2: kind}, 2: fields})
    return {"data": body, "headers": {"Content-Type": PROTOBUF, "Accept": f"{PROTOBUF}, */*"}}


@pytest.mark.parametrize("credential", [None, "Bearer wrong", "dismissed"])
async def test_credential(bench, credential):
    """Without a current credential nothing is forwarded or recorded."""
    if credential == "dismissed":
        credential = f"Bearer {bench.caller.token}"
        bench.proxy.dismiss(bench.caller)
    headers = {"Authorization": credential} if credential else {}
    body = {"metadata": {"name": "a"}}
    async with bench.session.post(bench.proxy.url + bench.maps, json=body, headers=headers) as response:
        assert response.status == 401
    assert (await bench.map_names(), bench.history.calls) == ([], [])


async def test_loopback(bench):
    """It has one socket, which is on loopback."""
    [server] = bench.proxy._listener._servers  # noqa: SLF001
    [(host, port)] = [socket.getsockname() for socket in server.sockets]
    assert (host, bench.proxy.url) == ("127.0.0.1", f"https://127.0.0.1:{port}")


async def test_identity(bench):
    """A caller with a service account gets that account's rights, not the administrator's."""
    await bench.admin.call("POST", f"{bench.home}/serviceaccounts", {"metadata": {"name": "weak"}})
    issued = await bench.admin.call("POST", f"{bench.home}/serviceaccounts/weak/token", {"spec": {}})
    bench.caller.identity = issued["status"]["token"]
    assert (await bench.send("GET", bench.maps))[0] == 403


@pytest.mark.parametrize("form", ["json", "legacy", "protobuf"])
async def test_bind(bench, form):
    """Its pod, UID and node are read, however it is sent."""
    uid = (await bench.add_pod("p"))["metadata"]["uid"]
    body = {"json": {"metadata": {"name": "p", "uid": uid}, "target": {"name": "n1"}}}
    if form == "protobuf":
        body = protobuf("v1", "Binding", {1: {1: "p", 5: uid}, 2: {1: "Node", 3: "n1"}})
    path = "bindings" if form == "legacy" else "pods/p/binding"
    assert (await bench.send("POST", f"{bench.home}/{path}", **body))[0] == 201
    [call] = bench.history.calls
    assert (call.is_bind, call.told_success) == (True, True)
    assert (call.by, call.key, call.uid, call.node) == ("component", (bench.namespace, "p"), uid, "n1")
    assert (await bench.admin.call("GET", f"{bench.home}/pods/p"))["spec"]["nodeName"] == "n1"


@pytest.mark.parametrize("dry", [True, False])
@pytest.mark.parametrize("form", ["delete", "delete-protobuf", "evict", "evict-protobuf"])
async def test_dry_run(bench, form, dry):
    """A removal counts as a write exactly when the API server carries it out."""
    await bench.add_pod("p")
    options, fields = ({"dryRun": ["All"]}, {5: "All"}) if dry else ({}, {})
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "p"}}
    body = {
        "delete": {"json": options},
        "delete-protobuf": protobuf("v1", "DeleteOptions", fields),
        "evict": {"json": {**eviction, "deleteOptions": options}},
        "evict-protobuf": protobuf("policy/v1", "Eviction", {1: {1: "p"}, 2: fields}),
    }[form]
    method, path = ("POST", "p/eviction") if form.startswith("evict") else ("DELETE", "p")
    assert (await bench.send(method, f"{bench.home}/pods/{path}", **body))[0] < 300
    left = (await bench.admin.call("GET", f"{bench.home}/pods"))["items"]
    assert (bool(left), bench.history.calls[0].took_effect) == (dry, not dry)


@pytest.mark.parametrize("body", [b"k8s\0\x12\xff", b"k8s\0\x0f", b"{", b"[]"])
async def test_malformed_body(bench, body):
    """It is for the API server to refuse, and is still an attempt."""
    headers = {"Content-Type": PROTOBUF if body.startswith(b"k8s") else "application/json"}
    assert (await bench.send("POST", f"{bench.home}/pods/p/binding", data=body, headers=headers))[0] == 400
    assert [(call.is_bind, call.status) for call in bench.history.calls] == [(True, 400)]


async def test_history(bench):
    """Requests are named as the API server's authorizer names them, in order, and keep no body."""
    _, made = await bench.send(
        "POST", bench.maps, json={"metadata": {"generateName": "a"}, "data": {"k": "hush"}}
    )
    name = made["metadata"]["name"]
    for method, path in [
        ("GET", f"{bench.maps}/{name}"),
        ("GET", f"{bench.maps}?watch=false"),
        ("DELETE", bench.maps),
        ("GET", f"{bench.home}/status"),
        ("GET", "/apis/apps/v1/deployments"),
        ("GET", "/version"),
    ]:
        await bench.send(method, path)
    assert [(c.verb, c.group, c.resource, c.subresource, c.name) for c in bench.history.calls] == [
        ("create", "", "configmaps", "", name),
        ("get", "", "configmaps", "", name),
        ("list", "", "configmaps", "", ""),
        ("deletecollection", "", "configmaps", "", ""),
        ("get", "", "namespaces", "status", bench.namespace),
        ("list", "apps", "deployments", "", ""),
        ("get", "", "", "", ""),
    ]
    assert "hush" not in repr(bench.history.calls)


async def test_outsiders(bench):
    """The test's own client, and requests outside the scenario, are neither recorded nor faulted."""
    bench.arm("fail")
    assert (await bench.send("GET", "/api/v1/namespaces/kube-public/configmaps"))[0] == 200
    bench.caller = Caller("test", judged=False)
    bench.proxy.admit(bench.caller)
    assert (await bench.send("POST", bench.maps, json={"metadata": {"name": "a"}}))[0] == 201
    assert (bench.history.calls, [call.name for call in bench.history.writes]) == ([], ["a"])


async def test_paged_list(bench):
    """It counts as delivery only with its last page."""
    changes = [await bench.add_map(name) for name in "ab"]
    _, first = await bench.send("GET", bench.maps, params={"limit": 1})
    assert not bench.caller.lists
    _, last = await bench.send(
        "GET", bench.maps, params={"limit": 1, "continue": first["metadata"]["continue"]}
    )
    assert [item["metadata"]["name"] for item in first["items"] + last["items"]] == ["a", "b"]
    assert [view.position >= changes[-1].version for view in bench.caller.lists.values()] == [True]


async def test_streamed_list(bench):
    """It is a `list`, and is refused at once where etcd can't serve it, so that a client falls back."""
    await bench.add_map("a")
    query = {"sendInitialEvents": "true", "resourceVersionMatch": "NotOlderThan", "resourceVersion": ""}
    first = await anext(await bench.watch(**query, allowWatchBookmarks="true"))
    if first.get("kind") == "Status":
        assert (first["code"], "sendInitialEvents" in first["message"]) == (422, True)
    else:
        assert (first["type"], first["object"]["metadata"]["name"]) == ("ADDED", "a")
    await bench.watch()
    assert [Pattern(verbs=("list",)).matches(call) for call in bench.history.calls] == [True, False]


async def test_watch_from_no_version(bench):
    """It begins with what there is, even if the last write was to another resource."""
    await bench.add_map("a")
    await bench.add_pod("later")
    first = await anext(await bench.watch(resourceVersion=""))
    assert (first["type"], first["object"]["metadata"].get("name")) == ("ADDED", "a")


async def test_long_watch(bench):
    """Huge and many events arrive whole and in order, until the API server ends the watch."""
    events = await bench.watch()
    values = ["x" * 900_000, *map(str, range(100))]
    for number, value in enumerate(values):
        await bench.add_map(f"m{number}", value)
    assert [(await anext(events))["object"]["data"]["value"] for _ in values] == values
    assert [event async for event in await bench.watch(timeoutSeconds="1")] == []


async def test_long_request(bench):
    """A URL far past an HTTP server's usual limit is passed on."""
    selector = f"a in ({','.join(f'v{number}' for number in range(5000))})"
    await bench.add_map("m", a="v4999")
    _, listed = await bench.send("GET", bench.maps, params={"labelSelector": selector})
    assert len(listed["items"]) == 1


@pytest.mark.parametrize(("namespace", "stored"), [("own", 0), ("another", 1)])
async def test_events_of_canaries(bench, namespace, stored):
    """The API server accepts them, but stores only those of other namespaces."""
    bench.proxy.namespace_without_events = bench.namespace if namespace == "own" else namespace
    event = {"metadata": {"name": "e"}, "involvedObject": {"namespace": bench.namespace}}
    assert (await bench.send("POST", f"{bench.home}/events", json=event))[0] == 201
    assert len((await bench.admin.call("GET", f"{bench.home}/events"))["items"]) == stored
