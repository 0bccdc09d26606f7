"""The local control plane."""

import asyncio
import os
import re
import signal
import ssl
import subprocess
import tempfile
from dataclasses import replace

import kubernetes
import polling2
import pytest

from pytest_schedtest.cluster import daemon
from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.cluster.binaries import DEFAULT_RELEASE, find_binaries
from pytest_schedtest.cluster.cache import PROGRAMS
from pytest_schedtest.cluster.controllers import CONTROLLERS
from pytest_schedtest.cluster.daemon import probe
from pytest_schedtest.cluster.local import LocalCluster
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import ApiError
from pytest_schedtest.kube.versions import parse_version

pytestmark = pytest.mark.xdist_group("local-cluster")


@pytest.fixture(scope="module")
def bin_dir():
    return find_binaries(None, None)


@pytest.fixture(scope="module")
def run():
    with asyncio.Runner() as runner:
        yield lambda awaitable: runner.run(asyncio.wait_for(awaitable, 120))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def cluster(run, bin_dir, home):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("KUBECONFIG", str(home / "config"))
        patch.setenv("ETCD_NAME", "would-clash-with-the-flag")
        started = LocalCluster(bin_dir)
        run(started.start())
    yield started
    run(started.stop())


@pytest.fixture
def call(run, cluster):
    async def request(method, path, body, token):
        client = Client(cluster.endpoint if token is None else replace(cluster.endpoint, token=token))
        try:
            return await client.call(method, path, body)
        finally:
            await client.close()

    return lambda method, path, body=None, token=None: run(request(method, path, body, token))


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    return tmp_path / "scratch"


@pytest.fixture
def with_script(bin_dir, tmp_path):
    """A cluster in which one program is a shell script."""

    def make(name, script):
        for program in set(PROGRAMS) - {name}:
            (tmp_path / program).symlink_to(bin_dir / program)
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
        return LocalCluster(tmp_path)

    return make


def children(cluster):
    daemons = [getattr(part, "_daemon", part) for part in cluster._parts()]  # noqa: SLF001
    return {each.name: each.child for each in daemons}


def test_ready_for_use(cluster, call, home):
    """What a first pod needs is there, under strict TLS, and the user's home is untouched."""
    assert cluster.version == parse_version(DEFAULT_RELEASE)
    assert cluster.fault() == ""
    assert cluster.endpoint.tls.verify_flags & ssl.VERIFY_X509_STRICT
    container = {"name": "c", "image": "none", "securityContext": {"privileged": True}}
    spec = {"containers": [container], "priorityClassName": "system-node-critical"}
    call("POST", "/api/v1/namespaces/kube-system/pods", {"metadata": {"name": "first"}, "spec": spec})
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("token", ["", "wrong"])
def test_strangers_are_refused(call, token):
    """There is no anonymous access."""
    with pytest.raises(ApiError, match="401"):
        call("GET", "/version", token=token)


def test_service_accounts_get_only_what_rbac_grants(cluster, call):
    """A requested token is accepted, and allows nothing until a role is bound."""
    accounts = "/api/v1/namespaces/default/serviceaccounts"
    call("POST", accounts, {"metadata": {"name": "vendor"}})
    token = call("POST", f"{accounts}/vendor/token", {"spec": {}})["status"]["token"]
    with pytest.raises(ApiError, match="403"):
        call("GET", "/api/v1/nodes", token=token)
    binding = {
        "metadata": {"name": "vendor"},
        "roleRef": {"kind": "ClusterRole", "name": "system:kube-scheduler"},
        "subjects": [{"kind": "ServiceAccount", "name": "vendor", "namespace": "default"}],
    }
    call("POST", "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings", binding)
    polling2.poll(
        lambda: probe(replace(cluster.endpoint, token=token), "/api/v1/nodes"), step=0.01, timeout=60
    )


def test_etcd_is_private(cluster):
    """It takes no credential, so it listens only on files in a folder that others can't enter."""
    argv = children(cluster)["etcd"]._process.args  # noqa: SLF001
    urls = [arg.partition("=")[2] for arg in argv if arg.startswith("--listen-")]
    folder = cluster.kubeconfig.parent
    assert [(folder / url.removeprefix("unix://")).is_socket() for url in urls] == [True, True]
    assert folder.stat().st_mode & 0o777 == 0o700


def test_deep_temporary_folder(run, bin_dir, scratch, monkeypatch):
    """A socket's path can have only about 100 characters."""
    deep = scratch / ("long name " * 15)
    deep.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(deep))
    cluster = LocalCluster(bin_dir)
    run(cluster.start())
    try:
        assert probe(cluster.endpoint, "/readyz/etcd") == b"ok"
    finally:
        run(cluster.stop())


def test_kubeconfig_suits_the_official_client(cluster):
    """It is private, and needs no other file."""
    assert cluster.kubeconfig.stat().st_mode & 0o777 == 0o600
    with kubernetes.config.new_client_from_config(str(cluster.kubeconfig)) as client:
        assert kubernetes.client.CoreV1Api(client).read_namespace("default").status.phase == "Active"


def test_only_the_named_controllers_run(run, cluster, call):
    """The loop works, the same list keeps the process, and stopping it is not a fault."""
    faults = []
    cluster.on_fault = lambda: faults.append(cluster.fault())
    run(cluster.run_controllers(["replicaset"]))
    manager = children(cluster)["kube-controller-manager"]
    labels = {"app": "web"}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "c", "image": "none"}]}}
    spec = {"replicas": 3, "selector": {"matchLabels": labels}, "template": template}
    call("POST", "/apis/apps/v1/namespaces/default/replicasets", {"metadata": {"name": "web"}, "spec": spec})
    pods = "/api/v1/namespaces/default/pods"
    polling2.poll(lambda: len(call("GET", pods)["items"]) == 3, step=0.01, timeout=60)
    assert call("GET", "/api/v1/namespaces/kube-system/serviceaccounts")["items"] == []
    run(cluster.run_controllers(["replicaset"]))
    assert manager.status is None
    run(cluster.run_controllers([]))
    assert manager.status is not None
    assert (cluster.fault(), faults) == ("", [])


def test_dead_controller_manager(run, cluster):
    """It is a fault until it is stopped."""
    run(cluster.run_controllers(["disruption-controller"]))
    died = asyncio.Event()
    cluster.on_fault = died.set
    os.kill(children(cluster)["kube-controller-manager"].pid, signal.SIGKILL)
    run(died.wait())
    assert cluster.fault().startswith("kube-controller-manager was killed by SIGKILL. Its log ends:\n")
    run(cluster.run_controllers([]))
    assert cluster.fault() == ""


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["nonsense"], "not in the list of known controllers"),
        (["service"], "does not run service-lb-controller"),
        (["replicaset", "csrsigning"], "does not run certificatesigningrequest-signing-controller"),
    ],
)
def test_controller_that_cannot_run(run, cluster, names, message):
    """It is reported, and the cluster stays healthy."""
    with pytest.raises(ClusterError, match=message):
        run(cluster.run_controllers(names))
    assert cluster.fault() == ""


def test_controller_names_are_known(bin_dir):
    """The table has every name that the default release lists."""
    usage = subprocess.check_output([bin_dir / "kube-controller-manager", "--help"], text=True)
    assert set(re.search("All controllers: (.*)", usage)[1].split(", ")) <= CONTROLLERS


def test_deaths_are_noticed(run, bin_dir, scratch):
    """Each is announced and named, and stopping then leaves nothing."""
    cluster = LocalCluster(bin_dir)
    died = asyncio.Event()
    cluster.on_fault = died.set
    run(cluster.start())
    for name in ("etcd", "kube-apiserver"):
        died.clear()
        os.kill(children(cluster)[name].pid, signal.SIGKILL)
        run(died.wait())
        assert f"{name} was killed by SIGKILL. Its log ends:\n" in cluster.fault()
    run(cluster.stop())
    run(cluster.stop())
    assert (cluster.fault(), list(scratch.iterdir())) == ("", [])


@pytest.mark.parametrize("name", ["etcd", "kube-apiserver"])
def test_exit_at_start(run, with_script, scratch, name):
    """The error has the status and the log, and nothing is left."""
    cluster = with_script(name, "echo 'bad flag' >&2; exit 2")
    with pytest.raises(
        ClusterError, match=f"{name} exited with status 2 at start. Its log ends:\n  bad flag"
    ):
        run(cluster.start())
    assert list(scratch.iterdir()) == []


def test_never_ready(run, with_script, monkeypatch):
    """The wait has an end."""
    monkeypatch.setattr(daemon, "START_SECONDS", 0.1)
    with pytest.raises(ClusterError, match="etcd was not ready within"):
        run(with_script("etcd", "exec tail -f /dev/null").start())


def test_missing_program(run, tmp_path):
    """It is the cluster's error, not a traceback."""
    with pytest.raises(ClusterError, match="etcd does not exist"):
        run(LocalCluster(tmp_path).start())


def test_cancelled_start(run, with_script, scratch, tmp_path):
    """What had been started is stopped."""
    os.mkfifo(tmp_path / "begun")
    cluster = with_script("kube-apiserver", f"echo > '{tmp_path}/begun'; exec tail -f /dev/null")

    async def cancel():
        starting = asyncio.create_task(cluster.start())
        await asyncio.to_thread((tmp_path / "begun").read_text)
        started = children(cluster)
        starting.cancel()
        await asyncio.wait([starting])
        await cluster.stop()
        return started

    assert [child.status for child in run(cancel()).values()] == [-signal.SIGKILL] * 2
    assert list(scratch.iterdir()) == []
