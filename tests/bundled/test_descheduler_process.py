"""`schedtest descheduler` on a cluster, with no harness between them."""

import asyncio
import json
import re
import signal
import socket
import ssl
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from http.client import HTTPSConnection
from pathlib import Path

import pytest
from descheduled_objects import READY, node, pod
from ruamel.yaml import YAML

from pytest_schedtest.bundled.descheduler.eviction import (
    EvictionResult,
    Evictor,
    NoEvictionError,
    eviction_version,
)
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.objects import is_terminating, key_of, name_of
from pytest_schedtest.kube.resources import EVENTS, LEASES, NAMESPACES, NODES, PODS, Resource
from pytest_schedtest.process.child import clean_environment

pytestmark = pytest.mark.xdist_group("descheduler-process")

SCHEDTEST = str(Path(sys.executable).with_name("schedtest"))
MANUAL = Path(__file__).parents[2] / "docs" / "descheduler.md"
ACCOUNTS = Resource("", "v1", "serviceaccounts", "ServiceAccount", namespaced=True)
RBAC = "/apis/rbac.authorization.k8s.io/v1"
ONE_AT_A_TIME = {"limits": {"perRound": 1}}


class Pool:
    """A namespace, a busy node with five pods and a spare node, which one descheduler has to itself."""

    def __init__(self, live, folder, name):
        self.live, self.folder, self.name = live, folder, name
        self.process = None
        self.lines = []
        live.run(live.client.create(NAMESPACES, {"metadata": {"name": name}}))
        for role in ("hot", "cold"):
            live.run(live.client.create(NODES, node(f"{name}-{role}", labels={"pool": name})))
        for number in range(5):
            self.add(f"p{number}", "hot")

    def add(self, name, role):
        manifest = pod(name, f"{self.name}-{role}", cpu=2, owner=self.name)
        manifest["metadata"] |= {"namespace": self.name, "uid": None}
        made = self.live.run(self.live.client.create(PODS, manifest))
        status = {"status": {"phase": "Running", **READY}}
        return self.live.run(self.live.client.patch(PODS, key_of(made), status, subresource="status"))

    def change_cold(self, patch):
        self.live.run(self.live.client.patch(NODES, ("", f"{self.name}-cold"), patch))

    def evicted(self):
        pods, _ = self.live.run(self.live.client.read_all(PODS, self.name))
        return [name_of(obj) for obj in pods if is_terminating(obj)]

    def events(self):
        events, _ = self.live.run(self.live.client.read_all(EVENTS, self.name))
        return [(obj["involvedObject"]["name"], obj["type"], obj["reason"]) for obj in events]

    def start(self, *options, kubeconfig=None, **keys):
        own = {"apiVersion": "sched.test/v1", "kind": "Descheduler", "recovery": {"pause": "0s"}}
        config = keys.get("policy") or own | {"selectors": {"nodes": f"pool={self.name}"}} | keys
        (self.folder / "config.json").write_text(json.dumps(config))
        self.process = self.live.run(
            asyncio.create_subprocess_exec(
                SCHEDTEST,
                "descheduler",
                f"--policy-config-file={self.folder}/config.json",
                f"--client-connection-kubeconfig={kubeconfig or self.live.cluster.kubeconfig}",
                *options,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.STDOUT,
                env=clean_environment(),
            )
        )

    def read_until(self, words):
        """The lines up to the next one with those words."""
        first = len(self.lines)
        while len(self.lines) == first or words not in self.lines[-1]:
            self.lines.append(self.live.run(asyncio.wait_for(self.process.stdout.readline(), 60)).decode())
            assert self.lines[-1], "".join(self.lines)
        return "".join(self.lines[first:])

    def finish(self):
        """The exit status, and the rest of the output."""
        rest, _ = self.live.run(self.process.communicate())
        return self.process.returncode, rest.decode()

    def kubeconfig_with(self, rules):
        """Returns the kubeconfig of an account that has only those rules."""
        client, metadata = self.live.client, {"name": self.name}
        self.live.run(client.create(ACCOUNTS, {"metadata": {**metadata, "namespace": self.name}}))
        self.live.run(client.call("POST", f"{RBAC}/clusterroles", {"metadata": metadata, "rules": rules}))
        binding = {
            "metadata": metadata,
            "roleRef": {"kind": "ClusterRole", **metadata},
            "subjects": [{"kind": "ServiceAccount", "namespace": self.name, **metadata}],
        }
        self.live.run(client.call("POST", f"{RBAC}/clusterrolebindings", binding))
        reply = self.live.run(client.call("POST", ACCOUNTS.path(self.name, self.name, "token"), {"spec": {}}))
        config = YAML(typ="safe").load(self.live.cluster.kubeconfig)
        config["users"][0]["user"] = {"token": reply["status"]["token"]}
        (self.folder / "kubeconfig").write_text(json.dumps(config))
        return self.folder / "kubeconfig"


@pytest.fixture
def pool(live, tmp_path, request):
    made = Pool(live, tmp_path, f"pool-{request.session.items.index(request.node)}")
    yield made
    if made.process and made.process.returncode is None:
        made.process.kill()
        made.finish()


def window(offset, length):
    opens = datetime.now(UTC) + timedelta(seconds=offset)
    return {"from": opens.strftime("%H:%M:%S"), "for": length, "timeZone": "UTC"}


def manuals_rules():
    return YAML(typ="safe").load(re.search(r"```yaml\n(rules:.*?)```", MANUAL.read_text(), re.DOTALL)[1])[
        "rules"
    ]


def test_a_dry_run_says_what_a_real_run_does(pool):
    pool.start("--once", "--dry-run")
    status, output = pool.finish()
    said = re.findall(r"^would evict (.*)", output, re.MULTILINE)
    assert (status, pool.evicted(), pool.events()) == (0, [], [])
    assert said[0] == (
        f"{pool.name}/p0 from {pool.name}-hot: the node is busy (cpu 100%) and another replica runs there; "
        f"it fits on {pool.name}-cold"
    )
    pool.start("--once")
    status, output = pool.finish()
    assert (status, pool.evicted()) == (0, ["p0", "p1"])
    assert re.findall(r"^evicted (.*)", output, re.MULTILINE) == said
    assert pool.events() == [("p0", "Normal", "Descheduled"), ("p1", "Normal", "Descheduled")]


def test_a_policy_without_an_interval_runs_once(pool):
    profile = {
        "pluginConfig": [{"name": "RemoveDuplicates"}],
        "plugins": {"balance": {"enabled": ["RemoveDuplicates"]}},
    }
    policy = {"apiVersion": "descheduler/v1alpha2", "kind": "DeschedulerPolicy", "profiles": [profile]}
    pool.start(
        "--secure-port=0", policy=policy | {"nodeSelector": f"pool={pool.name}", "gracePeriodSeconds": 7}
    )
    assert (pool.finish()[0], pool.evicted()) == (0, ["p0", "p1"])
    evicted = pool.live.run(pool.live.client.get(PODS, (pool.name, "p0")))
    assert evicted["metadata"]["deletionGracePeriodSeconds"] == 7


def test_a_policy_runs_as_a_deployment_does(pool):
    """It answers an HTTPS probe, waits for the Lease, and does not wait for replacements."""
    live, key = pool.live, (pool.name, "descheduler")
    held = {"holderIdentity": "another", "leaseDurationSeconds": 3600}
    live.run(live.client.create(LEASES, {"metadata": {"namespace": key[0], "name": key[1]}, "spec": held}))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    policy = {
        "apiVersion": "descheduler/v1alpha2",
        "kind": "DeschedulerPolicy",
        "nodeSelector": f"pool={pool.name}",
        "maxNoOfPodsToEvictTotal": 1,
        "profiles": [{"plugins": {"balance": {"enabled": ["RemoveDuplicates"]}}}],
    }
    flags = f"""--descheduling-interval 100ms --v 3 --bind-address=127.0.0.1 --secure-port={port}
        --leader-elect=true --leader-elect-retry-period=100ms --leader-elect-resource-namespace={pool.name}"""
    pool.start(*flags.split(), policy=policy)
    pool.read_until("serving /healthz")
    unverified = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    unverified.check_hostname, unverified.verify_mode = False, ssl.CERT_NONE
    with closing(HTTPSConnection("127.0.0.1", port, context=unverified)) as probe:
        probe.request("GET", "/healthz")
        assert probe.getresponse().read() == b"ok"
    assert pool.evicted() == []
    live.run(live.client.patch(LEASES, key, {"spec": {"holderIdentity": ""}}))
    assert "round begins" not in pool.read_until("leading")
    assert "recovering" not in pool.read_until("round over: 0 gone")
    assert pool.evicted() == ["p0", "p1", "p2", "p3"]


def test_a_node_event_starts_a_round_and_recovery_holds_back_the_next(pool):
    """Under the manual's role. A round that found nothing leaves nothing to wait for."""
    pool.change_cold({"spec": {"unschedulable": True}})
    pool.start(kubeconfig=pool.kubeconfig_with(manuals_rules()), **ONE_AT_A_TIME)
    pool.read_until("round over: 0 gone")
    pool.change_cold({"spec": {"unschedulable": False}})
    assert "cold became usable" in pool.read_until("recovering")
    pool.change_cold({"metadata": {"labels": {"changed": "yes"}}})
    assert pool.evicted() == ["p0"]
    pool.add("replacement", "cold")
    assert "round begins" not in pool.read_until("recovered")
    assert "cold changed its labels" in pool.read_until("recovering")
    pool.add("second-replacement", "cold")
    assert "the replacements are ready" in pool.read_until("round over: 0 gone")
    assert pool.evicted() == ["p0", "p1"]
    assert not re.search("WARNING|ERROR", "".join(pool.lines))


def test_recovery_ends_though_no_replacement_comes(pool):
    pool.start("--descheduling-interval=100ms", recovery={"timeout": "200ms", "pause": "0s"}, **ONE_AT_A_TIME)
    pool.read_until("gave up waiting")
    assert "the interval passed" in pool.read_until("round over: 1 gone")
    assert pool.evicted() == ["p0", "p1"]


def test_a_replacement_on_the_same_node_starts_no_further_round(pool):
    pool.start(**ONE_AT_A_TIME)
    pool.read_until("recovering")
    pool.add("replacement", "hot")
    pool.read_until("back on the same node")
    pool.change_cold({"metadata": {"labels": {"changed": "yes"}}})
    assert "changed its labels" in pool.read_until("round begins")


def test_it_acts_when_started_inside_its_window(pool):
    pool.start(window=window(-23 * 3600, "23h30m"))
    pool.read_until("round over: 2 gone")
    assert pool.evicted() == ["p0", "p1"]


def test_it_evicts_nothing_outside_its_window(pool):
    pool.start("--once", window=window(3600, "1h"))
    status, output = pool.finish()
    assert (status, "outside the window" in output) == (0, True)
    pool.start(window=window(3600, "1h"))
    pool.read_until("outside the window")
    pool.change_cold({"metadata": {"labels": {"changed": "yes"}}})
    pool.process.terminate()
    assert (pool.finish(), pool.evicted()) == ((0, ""), [])


def test_it_acts_when_its_window_opens(pool):
    hours = window(4, "1h")
    pool.start(window=hours, triggers={"nodeEvents": False, "afterRecovery": False})
    pool.read_until("round begins")
    opened = datetime.combine(
        datetime.now(UTC), datetime.strptime(hours["from"] + "Z", "%H:%M:%S%z").timetz()
    )
    assert (datetime.now(UTC) - opened) % timedelta(days=1) < timedelta(hours=1)
    pool.read_until("round over: 2 gone")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_it_while_it_recovers(pool, number):
    pool.start()
    pool.read_until("recovering")
    pool.process.send_signal(number)
    assert pool.finish() == (0, "")


def test_without_the_right_to_evict_it_fails(pool):
    rules = [rule for rule in manuals_rules() if "pods/eviction" not in rule["resources"]]
    pool.start("--once", kubeconfig=pool.kubeconfig_with(rules))
    status, output = pool.finish()
    assert (status, pool.evicted()) == (1, [])
    assert re.search("failed to evict .*403.*pods/eviction", output)
    assert ("p0", "Warning", "EvictionFailed") in pool.events()


def test_a_failed_round_is_an_error_once_and_is_retried_otherwise(pool):
    kubeconfig = pool.kubeconfig_with([])
    pool.start("--once", kubeconfig=kubeconfig)
    status, output = pool.finish()
    assert (status, bool(re.fullmatch("schedtest descheduler: 403 nodes is forbidden.*\n", output))) == (
        1,
        True,
    )
    pool.start(kubeconfig=kubeconfig, triggers={"nodeEvents": False})
    pool.read_until("the round failed")
    patch = {"rules": manuals_rules()}
    path = f"{RBAC}/clusterroles/{pool.name}"
    pool.live.run(pool.live.client.call("PATCH", path, patch, content_type="application/merge-patch+json"))
    pool.read_until("round over: 2 gone")


def test_a_new_pod_of_the_same_name_is_not_evicted(pool):
    live, evictor = pool.live, Evictor(pool.live.client, "policy/v1", None)
    old = Pod(pool.add("reused", "hot"))
    live.run(live.client.delete(PODS, old.key, grace=0))
    assert live.run(evictor.evict(old)).result is EvictionResult.GONE
    pool.add("reused", "hot")
    assert live.run(evictor.evict(old)).result is EvictionResult.GONE
    assert pool.evicted() == []


def test_discovery_without_eviction_is_a_clear_error(live):
    """No supported release can be started without the subresource, so it is cut from a real document."""
    core = live.run(live.client.call("GET", "/api/v1"))
    assert eviction_version(core) == "policy/v1"
    core["resources"] = [entry for entry in core["resources"] if entry["name"] != "pods/eviction"]
    with pytest.raises(NoEvictionError, match="does not offer pods/eviction"):
        eviction_version(core)
