"""`schedtest operator` and its CRD on a cluster, with no harness between them."""

import asyncio
import json
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from pytest_schedtest.bundled.operator.manifests import KINDS
from pytest_schedtest.bundled.operator.resource import SCHEDULERS, DesiredScheduler, owner_of
from pytest_schedtest.kube.errors import ApiError
from pytest_schedtest.kube.objects import condition_of, dig, is_terminating, key_of, uid_of, version_of
from pytest_schedtest.kube.resources import (
    ACCOUNTS,
    CLUSTER_BINDINGS,
    CLUSTER_ROLES,
    CONFIG_MAPS,
    DEFINITIONS,
    DEPLOYMENTS,
    EVENTS,
    LEASES,
    NAMESPACES,
    ROLES,
)
from pytest_schedtest.process.child import clean_environment

pytestmark = pytest.mark.xdist_group("operator-process")

SCHEDTEST = str(Path(sys.executable).with_name("schedtest"))
FIXTURES = Path(__file__).parents[2] / "fixtures"
LEASE = ("kube-system", "schedtest-operator")
OBJECT_COUNT = 7


@pytest.fixture(scope="module")
def seen(live):
    """The cluster's objects by resource, once the CRD and the operator's account are installed."""
    kinds = {resource.kind: resource for resource in (*KINDS, CLUSTER_ROLES, DEFINITIONS)}
    for name in ("crds/secondary-schedulers.yaml", "rbac/operator.yaml"):
        for obj in YAML(typ="safe").load_all(FIXTURES / name):
            live.run(live.client.create(kinds[obj["kind"]], obj))
    definitions = live.run(live.follow(DEFINITIONS))
    live.run(
        live.wait(
            lambda: all(condition_of(d, "Established").get("status") == "True" for d in definitions.values())
        )
    )
    return {resource: live.run(live.follow(resource)) for resource in (*KINDS, SCHEDULERS, LEASES, EVENTS)}


@pytest.fixture(scope="module")
def kubeconfig(live, seen, tmp_path_factory):
    """Returns a kubeconfig for the operator's own account."""
    live.run(live.wait(lambda: ("", "sched.test:operator") in seen[CLUSTER_BINDINGS]))
    reply = live.run(live.client.call("POST", ACCOUNTS.path(*LEASE, "token"), {"spec": {}}))
    config = json.loads(live.cluster.kubeconfig.read_text())
    config["users"][0]["user"] = {"token": reply["status"]["token"]}
    path = tmp_path_factory.mktemp("operator") / "kubeconfig"
    path.write_text(json.dumps(config))
    return path


class OperatorNamespace:
    """A namespace with one resource, and the operators of one test."""

    def __init__(self, live, seen, kubeconfig):
        self.live, self.seen, self.kubeconfig = live, seen, kubeconfig
        self.processes = []
        namespace = live.run(live.client.create(NAMESPACES, {"metadata": {"generateName": "yard-"}}))
        self.key = key_of(namespace)[1], "s"
        self.part = self.key[0], "schedtest-s"
        self.prefix = f"sched.test:scheduler:{self.key[0]}:s"

    def start(self, *options):
        argv = [SCHEDTEST, "operator", f"--kubeconfig={self.kubeconfig}", *options]
        starting = asyncio.create_subprocess_exec(*argv, stderr=subprocess.PIPE, env=clean_environment())
        self.processes.append(self.live.run(starting))
        return self.processes[-1]

    def read_until(self, process, words):
        """Its lines up to the next one with those words."""
        return self.live.run(asyncio.wait_for(process.stderr.readuntil(words.encode()), 60)).decode()

    def stop(self, process, number=signal.SIGKILL):
        process.send_signal(number)
        return self.live.run(process.communicate())[1].decode()

    def create(self, resource, key, **body):
        head = {"apiVersion": resource.api_version, "kind": resource.kind}
        metadata = {"namespace": key[0], "name": key[1]}
        return self.live.run(self.live.client.create(resource, {**head, "metadata": metadata, **body}))

    def deploy(self):
        self.create(SCHEDULERS, self.key)
        self.wait(lambda: len(self.objects()) == OBJECT_COUNT and self.ready())

    def patch(self, resource, key, patch):
        return self.live.run(self.live.client.patch(resource, key, patch))

    def delete(self, resource, key):
        self.live.run(self.live.client.delete(resource, key))

    def wait(self, reached):
        self.live.run(self.live.wait(reached))

    def objects(self):
        return [obj for kind in KINDS for obj in self.seen[kind].values() if owner_of(obj) == self.key]

    def roles(self):
        return {obj["roleRef"]["name"] for obj in self.objects() if obj["kind"] == "ClusterRoleBinding"}

    def may(self, verb, group, resource):
        """Whether the scheduler's account may make that request."""
        attributes = {"verb": verb, "group": group, "resource": resource}
        spec = {"user": "system:serviceaccount:{}:{}".format(*self.part), "resourceAttributes": attributes}
        path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
        return self.live.run(self.live.client.call("POST", path, {"spec": spec}))["status"]["allowed"]

    def events(self):
        events = [obj for key, obj in sorted(self.seen[EVENTS].items()) if key[0] == self.key[0]]
        return [(obj["involvedObject"]["kind"], obj["type"], obj["reason"]) for obj in events]

    def ready(self):
        return condition_of(self.seen[SCHEDULERS].get(self.key, {}), "Ready")


@pytest.fixture
def operator(live, seen, kubeconfig):
    opened = OperatorNamespace(live, seen, kubeconfig)
    yield opened
    for process in opened.processes:
        if process.returncode is None:
            opened.stop(process)


@pytest.mark.parametrize(
    ("name", "spec", "words"),
    [
        ("s", {"schedulerName": "default-scheduler"}, "choose another name"),
        ("s", {"schedulerName": "Not a name"}, "spec.schedulerName"),
        ("s", {"image": "two words"}, "spec.image"),
        ("s", {"program": "other"}, "spec.program"),
        ("s", {"program": "schedtest"}, "set image"),
        ("s", {"program": "schedtest", "image": ""}, "set image"),
        ("s", {"replicas": 0}, "spec.replicas"),
        ("s", {"resources": {"limits": {"cpu": "lots"}}}, "spec.resources.limits.cpu"),
        ("s" * 37, {}, "metadata.name"),
        ("a.b", {}, "metadata.name"),
    ],
)
def test_definition_refuses(operator, name, spec, words):
    with pytest.raises(ApiError, match=f"422 .*{words}"):
        operator.create(SCHEDULERS, (operator.key[0], name), spec=spec)


def test_foreign_objects_are_left_alone(operator):
    """One with a wanted name is neither taken over nor deleted, and the condition says what to do."""
    theirs = {
        CONFIG_MAPS: operator.create(CONFIG_MAPS, operator.part, data={"theirs": "1"}),
        CLUSTER_BINDINGS: operator.create(
            CLUSTER_BINDINGS,
            ("", f"{operator.prefix}:system:kube-scheduler"),
            roleRef={"kind": "ClusterRole", "name": "view"},
        ),
        LEASES: operator.create(LEASES, operator.part),
    }
    operator.create(SCHEDULERS, operator.key)
    operator.start()
    operator.wait(operator.ready)
    assert operator.ready()["reason"] == "NameTaken"
    assert "ConfigMap schedtest-s exists and is not this operator's" in operator.ready()["message"]
    assert operator.part not in operator.seen[DEPLOYMENTS]
    operator.delete(SCHEDULERS, operator.key)
    operator.wait(lambda: operator.key not in operator.seen[SCHEDULERS] and not operator.objects())
    for resource, obj in theirs.items():
        assert operator.live.run(operator.live.client.get(resource, key_of(obj))) == obj


def test_orphans_are_removed(operator):
    """The finalizer was taken off while no operator ran. The scheduler's Lease goes too."""
    first = operator.start()
    operator.deploy()
    operator.stop(first)
    operator.create(LEASES, operator.part)
    operator.patch(SCHEDULERS, operator.key, {"metadata": {"finalizers": None}})
    operator.delete(SCHEDULERS, operator.key)
    operator.wait(
        lambda: operator.key not in operator.seen[SCHEDULERS] and operator.part in operator.seen[LEASES]
    )
    assert len(operator.objects()) == OBJECT_COUNT
    operator.start()
    operator.wait(lambda: not operator.objects() and operator.part not in operator.seen[LEASES])


def test_tampering_is_repaired(operator):
    """An object keeps its identity when its labels are stripped, and a rule that is added goes."""
    operator.start()
    operator.deploy()
    stripped = operator.patch(ACCOUNTS, operator.part, {"metadata": {"labels": None}})
    rules = operator.seen[ROLES][operator.part]["rules"]
    secrets = {"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"]}
    widened = operator.patch(ROLES, operator.part, {"rules": [*rules, secrets]})

    def is_rewritten(resource, obj):
        return version_of(operator.seen[resource].get(operator.part, {})) > version_of(obj)

    operator.wait(lambda: is_rewritten(ACCOUNTS, stripped) and is_rewritten(ROLES, widened))
    account = operator.seen[ACCOUNTS][operator.part]
    assert (uid_of(account), owner_of(account)) == (uid_of(stripped), operator.key)
    assert operator.seen[ROLES][operator.part]["rules"] == rules


def test_the_scheduler_has_the_clusters_own_roles(operator):
    """It gains what a newer release adds to them. A binding to a copy, as a release made, is then removed."""
    labels = DesiredScheduler(operator.key, {}).labels
    account = {"kind": "ServiceAccount", "namespace": operator.part[0], "name": operator.part[1]}
    old = "", operator.prefix
    operator.create(CLUSTER_ROLES, old, rules=[{"apiGroups": [""], "resources": ["pods"], "verbs": ["list"]}])
    operator.create(
        CLUSTER_BINDINGS, old, roleRef={"kind": "ClusterRole", "name": old[1]}, subjects=[account]
    )
    operator.patch(CLUSTER_BINDINGS, old, {"metadata": {"labels": labels}})
    operator.wait(operator.roles)
    operator.create(SCHEDULERS, operator.key)
    operator.start()
    operator.wait(lambda: old[1] not in operator.roles())
    assert operator.roles() == {"system:kube-scheduler", "system:volume-scheduler"}

    request = "watch", "resource.k8s.io", "futuredevices"
    assert not operator.may(*request)
    stock = "", "system:kube-scheduler"
    rules = operator.live.run(operator.live.client.get(CLUSTER_ROLES, stock))["rules"]
    added = {"verbs": [request[0]], "apiGroups": [request[1]], "resources": [request[2]]}
    operator.patch(CLUSTER_ROLES, stock, {"rules": [*rules, added]})
    deadline = time.monotonic() + 60
    while not operator.may(*request):  # The server's own cache of roles can't be watched.
        assert time.monotonic() < deadline


def test_events_and_probes(operator):
    """Each change of the Ready condition is an Event, and a working operator answers its probes."""
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = operator.start(f"--port={port}")
        operator.read_until(refused, "choose another --port")
        operator.live.run(refused.communicate())
        assert refused.returncode == 2
    operator.start(f"--port={port}")
    operator.deploy()
    for path in ("/livez", "/readyz"):
        with closing(HTTPConnection("127.0.0.1", port)) as probe:
            probe.request("GET", path)
            assert probe.getresponse().read() == b"ok"
    operator.patch(SCHEDULERS, operator.key, {"spec": {"replicas": 2}})
    operator.wait(lambda: operator.ready()["observedGeneration"] == 2)
    spoilt = {"requests": {"cpu": 2}, "limits": {"cpu": 1}}
    operator.patch(SCHEDULERS, operator.key, {"spec": {"resources": spoilt}})
    operator.wait(lambda: len(operator.events()) > 1)
    assert operator.events() == [
        ("SecondaryScheduler", "Normal", "NotReady"),
        ("SecondaryScheduler", "Warning", "InvalidSpec"),
    ]


def test_standby(operator):
    """With --lease, a second process operates only once the first has gone."""
    leader = operator.start(f"--lease={'/'.join(LEASE)}")
    holder = operator.read_until(leader, "operating").partition("leading, as ")[2].split()[0]
    operator.wait(lambda: LEASE in operator.seen[LEASES])
    standby = operator.start(f"--lease={'/'.join(LEASE)}")
    operator.read_until(standby, "standing for")
    operator.deploy()
    operator.stop(leader, signal.SIGTERM)
    lease = operator.live.run(operator.live.client.get(LEASES, LEASE))
    assert lease["spec"].get("holderIdentity") != holder
    assert "operating" not in operator.read_until(standby, "leading")
    assert operator.part[0] not in operator.read_until(standby, "operating")
    operator.patch(SCHEDULERS, operator.key, {"spec": {"replicas": 2}})
    operator.wait(lambda: dig(operator.seen[DEPLOYMENTS][operator.part], "spec", "replicas") == 2)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_signal(operator, number):
    """It exits with 0, and leaves its schedulers running."""
    process = operator.start()
    operator.deploy()
    log = operator.stop(process, number)
    assert (process.returncode, log.split()[-1]) == (0, "stopped")
    assert "Traceback" not in log
    assert not is_terminating(operator.live.run(operator.live.client.get(DEPLOYMENTS, operator.part)))


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--lease=alone", "write it like kube-system/schedtest-operator"),
        ("--kubeconfig=missing", "missing"),
        ("--unknown", "unrecognized arguments"),
    ],
)
def test_bad_command_line(tmp_path, option, words):
    done = subprocess.run(
        [SCHEDTEST, "operator", "--kubeconfig=missing", option],
        cwd=tmp_path,
        env=clean_environment(),
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert (done.returncode, words in done.stderr, "Traceback" in done.stderr) == (2, True, False), (
        done.stderr
    )
