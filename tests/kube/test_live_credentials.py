"""Who a real API server takes us for, how we reach it, and what we do when it asks us to wait."""

import asyncio
import base64
import json
from contextlib import suppress
from pathlib import Path

import pytest
import trustme
from aiohttp import web

from pytest_schedtest.cluster.binaries import find_binaries
from pytest_schedtest.cluster.local import LocalCluster
from pytest_schedtest.cluster.pki import Authority
from pytest_schedtest.harness.session.loop_thread import LoopThread
from pytest_schedtest.kube import client as client_module
from pytest_schedtest.kube import informer as informer_module
from pytest_schedtest.kube import kubeconfig, kubeconfig_user
from pytest_schedtest.kube.client import Client, send
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.errors import ApiError, CredentialError, UnreachableError
from pytest_schedtest.kube.informer import Informer
from pytest_schedtest.kube.kubeconfig import KubeconfigError, load_endpoint
from pytest_schedtest.kube.notifier import ChangeNotifier
from pytest_schedtest.kube.resources import ACCOUNTS, NAMESPACES, PODS
from pytest_schedtest.proxy.faults.fault import Fault
from pytest_schedtest.proxy.faults.patterns import Pattern
from pytest_schedtest.proxy.recording.callers import Caller
from pytest_schedtest.proxy.recording.history import History
from pytest_schedtest.proxy.server import Proxy
from pytest_schedtest.proxy.transport.messages import Reply

pytestmark = pytest.mark.xdist_group("credentials")

REVIEWS = "/apis/authentication.k8s.io/v1/selfsubjectreviews"
VERSION = "client.authentication.k8s.io/v1"
ONLY_THE_TUNNEL_KNOWS = "api.cluster.invalid"
LONG_AGO = "2000-01-01T00:00:00Z"
SPY = Path(__file__).parent.parent / "plugin" / "thread_spy.py"


class ClusterWithCertificates(LocalCluster):
    people = trustme.CA(key_type=trustme.KeyType.ECDSA)

    async def _start_api_server(self, folder, storage):
        self.people.cert_pem.write_to_path(folder / "people.pem")
        await super()._start_api_server(folder, {**storage, "client-ca-file": folder / "people.pem"})


class World:
    """Writes kubeconfigs for the cluster, and closes what a test has opened."""

    def __init__(self, loop, cluster, folder):
        self.loop, self.cluster, self.folder = loop, cluster, folder
        self.run = lambda work: loop.run(asyncio.wait_for(work, 120))
        self.closers = []
        self.admin = self.connect(cluster.endpoint)
        self.token = cluster.endpoint.token

    def connect(self, endpoint):
        client = self.loop.call(lambda: Client(endpoint))
        self.closers.append(client.close)
        return client

    def write(self, user, **cluster):
        config = json.loads(self.cluster.kubeconfig.read_text())
        config["users"][0]["user"] = user
        config["clusters"][0]["cluster"] |= cluster
        (self.folder / "config").write_text(json.dumps(config))
        return str(self.folder / "config")

    def load(self, user, **cluster):
        return load_endpoint(self.write(user, **cluster))

    def who(self, client):
        return self.run(client.call("POST", REVIEWS, {}))["status"]["userInfo"]

    def name(self, client):
        return self.who(client)["username"].removeprefix("system:serviceaccount:default:")

    def account(self, name):
        """The token of a new service account."""
        self.run(self.admin.create(ACCOUNTS, {"metadata": {"namespace": "default", "name": name}}))
        issued = self.run(self.admin.call("POST", ACCOUNTS.path("default", name, "token"), {"spec": {}}))
        return issued["status"]["token"]

    def certificate(self, name, group=None):
        leaf = self.cluster.people.issue_cert(
            "localhost", common_name=name, organization_name=group, key_type=trustme.KeyType.ECDSA
        )
        return {
            "clientCertificateData": leaf.cert_chain_pems[0].bytes().decode(),
            "clientKeyData": leaf.private_key_pem.bytes().decode(),
        }

    def plugin(self, *statuses):
        """A user whose plugin gives these answers in turn, and then fails."""
        answers = (json.dumps({"apiVersion": VERSION, "status": status}) for status in statuses)
        (self.folder / "answers").write_text("".join(f"{answer}\n" for answer in answers))
        script = (
            'echo >> runs; sed -n "$(wc -l < runs)p" answers | grep . || { echo log in again >&2; exit 1; }'
        )
        args = ["-c", f'cd "$0"; {script}', str(self.folder)]
        return {"exec": {"apiVersion": VERSION, "command": "sh", "args": args}}

    def plugin_runs(self):
        return len((self.folder / "runs").read_text())

    def behind_proxy(self, endpoint, identity=""):
        """A component's client, whose requests are in `self.history`."""
        self.proxy = proxy = self.loop.call(lambda: Proxy(endpoint, ChangeNotifier()))
        self.run(proxy.start())
        self.closers.append(proxy.stop)
        caller, self.history = Caller("component", identity=identity), History(ignores=lambda _: False)
        proxy.admit(caller)
        proxy.record(self.history)
        return self.connect(Endpoint(proxy.url, proxy.authority.client_context(), caller.token))


@pytest.fixture(scope="module")
def started():
    loop, cluster = LoopThread(), ClusterWithCertificates(find_binaries(None, None))
    loop.run(cluster.start())
    yield loop, cluster
    loop.run(cluster.stop())
    loop.close()


@pytest.fixture
def world(started, tmp_path):
    opened = World(*started, tmp_path)
    yield opened
    for close in reversed(opened.closers):
        opened.run(close())


@pytest.fixture(params=["directly", "through the proxy"])
def connect(request, world):
    return world.connect if request.param == "directly" else world.behind_proxy


def test_impersonation(world, connect):
    """Calls and watches have the rights of the impersonated user, and no more."""
    extra = {"example.com/team": ["a", "b"]}
    user = {"token": world.token, "as": "ann", "as-uid": "7", "as-groups": ["x", "y"], "as-user-extra": extra}
    client = connect(world.load(user))
    groups = ["x", "y", "system:authenticated"]
    assert world.who(client) == {"username": "ann", "uid": "7", "groups": groups, "extra": extra}
    with pytest.raises(ApiError, match=r'403 .*"ann" cannot watch'):
        world.run(anext(client.watch(PODS, "")))


@pytest.mark.parametrize(
    "headers", [{"Impersonate-User": "schedtest"}, {"impersonate-group": "system:masters"}]
)
def test_a_component_cannot_lift_the_impersonation(world, headers):
    """The refusal is marked as ours, so the scenario is unsupported and not failed."""
    client = world.behind_proxy(world.load({"token": world.token, "as": "ann"}))

    async def ask():
        session, endpoint = client._session, client._endpoint  # noqa: SLF001
        async with await send(session, endpoint, "GET", PODS.path(), headers=headers) as response:
            return response.status

    assert world.run(ask()) == 403
    assert [call.is_blocked for call in world.history.calls] == [True]


def test_a_service_account_gets_nothing_of_our_identity(world):
    """Neither the kubeconfig's client certificate nor its impersonation goes with the account's token."""
    endpoint = world.load({**world.plugin(world.certificate("root", "system:masters")), "as": "ann"})
    assert world.name(world.connect(endpoint)) == "ann"
    assert world.name(world.behind_proxy(endpoint, world.account("confined"))) == "confined"


def test_token_file_is_read_again_after_a_401(world, connect):
    (world.folder / "token").write_text("revoked")
    client = connect(world.load({"tokenFile": "token"}))
    with pytest.raises(ApiError, match="401"):
        world.who(client)
    (world.folder / "token").write_text(f"{world.token}\n")
    assert world.name(client) == "schedtest"


def test_a_pod_reads_its_token_again_in_time(world, monkeypatch):
    """While the file is missing, the last token serves."""
    authority = json.loads(world.cluster.kubeconfig.read_text())["clusters"][0]["cluster"]
    (world.folder / "ca.crt").write_bytes(base64.b64decode(authority["certificate-authority-data"]))
    (world.folder / "token").write_text(world.account("before"))
    monkeypatch.setattr(kubeconfig, "SERVICE_ACCOUNT", world.folder)
    monkeypatch.setattr(kubeconfig_user, "REREAD_SECONDS", 0)
    monkeypatch.delenv("KUBECONFIG", raising=False)
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", world.cluster.endpoint.url.rpartition(":")[2])
    client = world.connect(load_endpoint())
    (world.folder / "token").unlink()
    assert world.name(client) == "before"
    (world.folder / "token").write_text(world.account("after"))
    assert world.name(client) == "after"


def test_certificate_files_are_read_again(world, monkeypatch):
    def issue(name):
        for file, pem in zip(("cert", "key"), world.certificate(name).values(), strict=True):
            (world.folder / file).write_text(pem)

    monkeypatch.setattr(kubeconfig_user, "REREAD_SECONDS", 0)
    issue("old")
    client = world.connect(world.load({"client-certificate": "cert", "client-key": "key"}))
    assert world.name(client) == "old"
    issue("new")
    assert world.name(client) == "new"


def test_plugin_runs_once_for_many_401s(world, connect):
    client = connect(world.load(world.plugin({"token": "revoked"}, {"token": world.token})))

    async def crowd():
        return await asyncio.gather(*(client.get(NAMESPACES, ("", "default")) for _ in range(10)))

    assert len(world.run(crowd())) == 10
    assert world.plugin_runs() == 2


def test_plugin_certificate_is_renewed(world, connect):
    """The connection that has the old certificate is not used again."""
    expired = [world.certificate(name) | {"expirationTimestamp": LONG_AGO} for name in ("first", "second")]
    client = connect(world.load(world.plugin(*expired, world.certificate("third"))))
    assert [world.name(client) for _ in range(3)] == ["second", "third", "third"]


def test_plugin_that_fails_later(world):
    """Its own words are the error, and no request goes without a credential."""
    endpoint = world.load(world.plugin({"token": world.token, "expirationTimestamp": LONG_AGO}))
    with pytest.raises(CredentialError, match="plugin sh failed with status 1: log in again"):
        world.who(world.connect(endpoint))
    with pytest.raises(ApiError, match=r"502 .*log in again"):
        world.who(world.behind_proxy(endpoint))


def test_oidc_provider(world):
    """An expired token is renewed, but only by a provider whose certificate is trusted."""
    token, authority = world.account("renewed"), Authority()

    async def answer(request):
        tokens = {"id_token": token, "refresh_token": "next", "access_token": "unused"}
        return web.json_response({"token_endpoint": f"https://{request.host}/token", **tokens})

    async def serve():
        runner = web.ServerRunner(web.Server(answer))
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=authority.server_context()).start()
        world.closers.append(runner.cleanup)
        return f"https://127.0.0.1:{runner.addresses[0][1]}"

    expired = base64.urlsafe_b64encode(b'{"exp": 1000}').decode().rstrip("=")
    config = {"idp-issuer-url": world.run(serve()), "id-token": f"e30.{expired}.x"}
    config |= {"client-id": "a", "refresh-token": "b"}
    user = {"auth-provider": {"name": "oidc", "config": config}}
    with pytest.raises(KubeconfigError, match="CERTIFICATE_VERIFY_FAILED"):
        world.load(user)
    config["idp-certificate-authority-data"] = base64.b64encode(authority.pem).decode()
    assert world.name(world.connect(world.load(user))) == "renewed"


def test_whom_we_trust(world):
    other = {"certificate-authority-data": base64.b64encode(Authority().pem).decode()}
    for cluster in (other, {"certificate-authority-data": ""}, {"tls-server-name": "other"}):
        with pytest.raises(UnreachableError, match="CERTIFICATE_VERIFY_FAILED"):
            world.who(world.connect(world.load({"token": world.token}, **cluster)))
    insecure = {"certificate-authority-data": "", "insecure-skip-tls-verify": True}
    assert world.name(world.connect(world.load({"token": world.token}, **insecure))) == "schedtest"


class Tunnel:
    """An HTTP proxy that leads every CONNECT to the API server."""

    def __init__(self, world):
        self.requests = []
        self._port = int(world.cluster.endpoint.url.rpartition(":")[2])
        self._server = world.run(asyncio.start_server(self._serve, "127.0.0.1"))
        self.url = f"http://me:word@127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        self.cluster = {"server": f"https://{ONLY_THE_TUNNEL_KNOWS}", "tls-server-name": "localhost"}
        world.closers.append(self._close)

    async def _serve(self, reader, writer):
        self.requests.append((await reader.readuntil(b"\r\n\r\n")).decode())
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(self._copy(reader, far_writer), self._copy(far_reader, writer))

    async def _copy(self, reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def _close(self):
        self._server.close()


@pytest.fixture
def tunnel(world, monkeypatch):
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    return Tunnel(world)


@pytest.mark.parametrize("source", ["HTTPS_PROXY", "proxy-url"])
def test_http_proxy(world, connect, tunnel, monkeypatch, source):
    """It gets its own password, and not the cluster's token."""
    if source == "HTTPS_PROXY":
        monkeypatch.setenv(source, tunnel.url)
    else:
        tunnel.cluster[source] = tunnel.url
    assert world.name(connect(world.load({"token": world.token}, **tunnel.cluster))) == "schedtest"
    (request,) = tunnel.requests
    assert request.startswith(f"CONNECT {ONLY_THE_TUNNEL_KNOWS}:443 ")
    assert "Proxy-Authorization: Basic bWU6d29yZA==" in request
    assert world.token not in request


def test_loopback_skips_the_proxy_of_the_environment(world, tunnel, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", tunnel.url)
    assert world.name(world.connect(world.load({"token": world.token}))) == "schedtest"
    assert tunnel.requests == []


def test_a_whole_run(world, tunnel, judge, monkeypatch):
    """It goes through the HTTP proxy as the impersonated user, and renews its token off pytest's thread."""
    user = world.plugin({"token": "revoked"}, {"token": world.token})
    path = world.write({**user, "as": "ann", "as-groups": ["system:masters"]}, **tunnel.cluster)
    monkeypatch.setenv("HTTPS_PROXY", tunnel.url)
    test = """
        from kubernetes import client

        def test_it(schedtest):
            schedtest.create([{"node": "n1"}, {"pod": "p"}])
            schedtest.expect(pod="p", bound_to="n1")
            review = client.AuthenticationV1Api(schedtest.api_client).create_self_subject_review({})
            assert review.status.user_info.username == "ann"
    """
    # No namespace controller runs here, so the clean-up need not wait for one.
    hurry = "from pytest_schedtest.cluster.shared import cleanup\ncleanup._CONTROLLER_SECONDS = 0\n"
    report = judge(
        "--schedtest-target=kube-scheduler",
        "--schedtest-cluster=existing",
        f"--schedtest-kubeconfig={path}",
        "test_user.py",
        files={"conftest.py": SPY.read_text(encoding="utf-8") + hurry, "test_user.py": test},
    )
    assert report.status == 0, report.output
    assert (report.folder / "shared.txt").read_text() == ""


@pytest.fixture
def pauses(monkeypatch):
    """Those that clients and informers would have made."""
    made = []

    async def note(seconds):
        made.append(seconds)

    monkeypatch.setattr(client_module, "back_off", note)
    monkeypatch.setattr(informer_module, "back_off", note)
    return made


@pytest.fixture
def overload(world, monkeypatch):
    """Has the proxy refuse some requests with Retry-After, as a busy server does. Gives a client."""
    plain = Reply.error

    def arm(verb, status, seconds, times):
        def with_header(*arguments):
            reply = plain(*arguments)
            return reply._replace(headers={**reply.headers, "Retry-After": str(seconds)})

        monkeypatch.setattr(Reply, "error", with_header)
        client = world.behind_proxy(world.cluster.endpoint)
        pattern = Pattern(verbs=(verb,), resource="namespaces")
        world.proxy.arm(Fault(action="fail", pattern=pattern, status=status, times=times))
        return client

    return arm


@pytest.mark.parametrize(
    ("verb", "status", "seconds", "times", "expected", "succeeds"),
    [
        ("get", 429, 3, 2, [3, 3], True),
        ("get", 503, 1, 1, [1], True),
        ("patch", 429, 2, 1, [2], True),
        ("patch", 504, 1, 1, [], False),
        ("get", 429, 1, 11, [1] * 10, False),
        ("get", 429, 40, 2, [40], False),
    ],
)
def test_retry_after(world, overload, pauses, verb, status, seconds, times, expected, succeeds):
    client = overload(verb, status, seconds, times)
    key = ("", "default")
    with suppress(ApiError):
        world.run(client.get(NAMESPACES, key) if verb == "get" else client.patch(NAMESPACES, key, {}))
    assert pauses == expected
    assert [call.status for call in world.history.calls] == [status] * times + ([200] if succeeds else [])


def test_informer_does_not_list_again_after_a_429(world, overload, pauses):
    """It waits as long as it was asked to, and goes on with its watch."""
    client = overload("watch", 429, 90, 3)

    async def follow():
        task = asyncio.create_task(Informer(client, NAMESPACES, lambda *_: None).run())
        await world.proxy.notifier.until(lambda: any(caller.watches for caller in world.proxy.callers()))
        task.cancel()

    world.run(follow())
    assert pauses == [90] * 3
    assert [call.verb for call in world.history.calls] == ["list"] + ["watch"] * 4


def test_a_refused_eviction_is_not_repeated(world, connect, pauses):
    """A budget that has no status yet refuses with Retry-After."""
    name = f"guarded-{connect.__name__.replace('_', '-')}"
    metadata = {"namespace": "default", "name": name, "labels": {"app": name}}
    spec = {"containers": [{"name": "main", "image": "none"}]}
    world.run(world.admin.create(PODS, {"metadata": metadata, "spec": spec}))
    running = {"status": {"phase": "Running"}}
    world.run(world.admin.patch(PODS, ("default", name), running, subresource="status"))
    budget = {"metadata": metadata, "spec": {"minAvailable": 1, "selector": {"matchLabels": {"app": name}}}}
    world.run(world.admin.call("POST", "/apis/policy/v1/namespaces/default/poddisruptionbudgets", budget))
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": metadata}
    with pytest.raises(ApiError) as caught:
        world.run(
            connect(world.cluster.endpoint).call("POST", PODS.path("default", name, "eviction"), eviction)
        )
    assert (caught.value.status, caught.value.retry_after, pauses) == (429, 10, [])
