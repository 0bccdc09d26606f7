"""Runs on a cluster that others use give the usual verdicts, and leave all of theirs untouched."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from busy_cluster import HOME, REAL_NODE, BusyCluster

from pytest_schedtest.cluster.shared.lock import KEY
from pytest_schedtest.files.manifests import read_manifests
from pytest_schedtest.files.shipped import FIXTURES
from pytest_schedtest.kube.resources import ACCOUNTS, CLUSTER_BINDINGS, CLUSTER_ROLES, ROLE_BINDINGS, ROLES

pytestmark = pytest.mark.xdist_group("existing")

HEADER = "apiVersion: sched.test/v1\nkind: Scenario\n"
# One or more from each suite, for what a full controller manager would do to them.
SOUND = [
    "bind/retried-without-echo",
    "eviction/budget-exhausted",
    "eviction/end-to-end",
    "gating/one-gate",
    "operator/scheduler-schedules",
    "permit/held-until-allowed",
    "placement/other-schedulers-pod",
    "preemption/basic",
    "recovery/node-gone-in-gap",
    "requeue/node-uncordoned",
    "requeue/taint-lifted",
    "throttling/namespace-leaves",
]
UNSOUND = ["operator/default-scheduler-left-alone", "operator/ready-withdrawn"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """It has some of the bundled components' accounts already, which a run must use and leave there."""
    with BusyCluster(tmp_path_factory.mktemp("busy")) as opened:
        kinds = {one.kind: one for one in (ACCOUNTS, CLUSTER_ROLES, CLUSTER_BINDINGS, ROLES, ROLE_BINDINGS)}
        for name in ("scheduler", "operator"):
            for obj in read_manifests(FIXTURES / "rbac" / f"{name}.yaml", None):
                opened.run(opened.client.create(kinds[obj["kind"]], obj))
        yield opened


@pytest.fixture(autouse=True)
def _untouched(cluster):
    """The homeless pod's scheduler rewrites its reason as nodes come and go."""

    def steady():
        return {key: version for key, version in cluster.inventory().items() if "homeless" not in key[2]}

    before = steady()
    yield
    cluster.wait(lambda: all(node == ("", REAL_NODE) for node in cluster.nodes))
    assert cluster.leftovers() == []
    assert cluster.strays == []
    assert before.items() - steady().items() == set()


@pytest.fixture
def options(cluster):
    return ["--schedtest-cluster=existing", f"--schedtest-kubeconfig={cluster.kubeconfig}"]


def paths(names):
    return [f"schedtest/suites/{name}.sched.yaml" for name in names]


def outcomes(report):
    return {name.partition("[")[0]: result.outcome for name, result in report.results.items()}


def cleanup(cluster):
    argv = [sys.executable, "-m", "pytest_schedtest.cli", "cleanup", f"--kubeconfig={cluster.kubeconfig}"]
    return subprocess.run(argv, capture_output=True, text=True, check=False, timeout=300)


@pytest.mark.slow
def test_same_verdicts(judge, options):
    """What can't be sound here is unsupported, and says why."""
    report = judge(*options, *paths(SOUND + UNSOUND))
    wanted = dict.fromkeys(SOUND, "passed") | dict.fromkeys(UNSOUND, "skipped")
    assert outcomes(report) == {name.replace("/", "-"): verdict for name, verdict in wanted.items()}, (
        report.output
    )
    assert "Deployment that no controller acts on" in report["operator-ready-withdrawn"].text
    assert report.status == 0


@pytest.mark.slow
def test_lost_wake_up_still_shows(judge, options):
    """The node controller follows a cordon with a taint, which would wake the pod a second way."""
    launcher = Path(__file__).parents[1] / "mutants" / "launch_mutant.py"
    command = [
        "${python}",
        str(launcher),
        "defects_waking",
        "uncordoning-unheard",
        "errors",
        "--config=config.yaml",
    ]
    components = {"scheduler": {"command": [*command, "--port=0"]}, "operator": None}
    target = {"apiVersion": "sched.test/v1", "kind": "Target", "extends": "bundled", "components": components}
    files = {"deaf.yaml": json.dumps(target)}
    report = judge(*options, "--schedtest-target=deaf.yaml", *paths(["requeue/node-uncordoned"]), files=files)
    assert "a wake-up or a retry was lost" in report["requeue-node-uncordoned"].text, report.output


def test_one_target_after_another(judge, options):
    """The second does not meet what the cluster has yet to remove of the first."""
    files = {f"{name}.yaml": f"{{apiVersion: sched.test/v1, kind: Target, name: {name}}}" for name in "ab"}
    files["node.sched.yaml"] = f"{HEADER}id: node\nsteps: [create: {{node: n1}}, expect: {{node: n1}}]"
    targets = [f"--schedtest-target={name}.yaml" for name in "ab"]
    report = judge(*options, *targets, "node.sched.yaml", files=files)
    assert [result.outcome for result in report.results.values()] == ["passed"] * 2, report.output


def test_isolation(judge, options):
    """A caller of the proxy sees and changes only the scenario, and so does a step."""
    files = {"test_inner.py": Path(__file__).with_name("inner_isolation.py").read_text()}
    report = judge(*options, "--schedtest-target=kube-scheduler", "test_inner.py", files=files)
    assert outcomes(report) == {
        "test_sees_only_the_scenario": "passed",
        "test_streams_only_the_scenario": "passed",
        "test_changes_nothing_else": "passed",
        "test_own_nodes_are_as_written": "passed",
        "test_stale_only_by_a_controller": "passed",
        "test_label_stays": "passed",
        "test_binary_update_of_a_pod": "passed",
        "test_step_in_anothers_namespace": "skipped",
        "test_taken_name": "error",
        "test_step_on_anothers_object": "skipped",
        "test_pod_on_a_real_node": "skipped",
        "test_file_with_anothers_object": "passed",
        "test_file_that_would_change_anothers_object": "error",
    }, report.output
    assert "Namespace shop is already taken" in report["test_file_that_would_change_anothers_object"].text
    assert f"the name of the Node {REAL_NODE} is already taken" in report["test_taken_name"].text


@pytest.mark.slow
def test_installed_scheduler(judge, options):
    """The cluster's own is judged by what it does to objects, and the rest is unsupported."""
    files = {"own.yaml": "{apiVersion: sched.test/v1, kind: Target, name: own, settle: 500ms}"}
    files["fits.sched.yaml"] = f"""{HEADER}id: fits\nsteps:
      - create: [{{node: n1, cpu: 1}}, {{pod: p, cpu: 1}}]
      - expect: {{pod: p, boundTo: n1}}
      - create: {{pod: q, cpu: 1}}
      - expect: {{pod: q, is: unschedulable}}
    """
    needy = ["bind/node-deleted-mid-bind", "gating/one-gate", "requeue/node-uncordoned"]
    report = judge(*options, "--schedtest-target=own.yaml", "fits.sched.yaml", *paths(needy), files=files)
    assert report["fits"].outcome == "passed", report.output
    for name in needy:
        assert "it needs the proxy" in report[name.replace("/", "-")].text
    assert "3 of its tests, which need the proxy, are unsupported" in report.output


@pytest.mark.slow
def test_one_run_at_a_time_and_cleanup(cluster, judge, options, tmp_path):
    """A live run keeps out another, and `cleanup`. Once it is killed, `cleanup` removes all that it made."""
    steps = "steps: [create: {node: n1}, create: {pod: p, nodeName: n1}, stays: {pod: p, for: 10m}]"
    (tmp_path / "long.sched.yaml").write_text(f"{HEADER}id: long\n{steps}")
    argv = [sys.executable, "-m", "pytest", *options, "long.sched.yaml"]
    with subprocess.Popen(argv, cwd=tmp_path, stdout=subprocess.DEVNULL) as first:
        try:
            cluster.wait(lambda: any(name == "p" and home != HOME for home, name in cluster.pods))
            second, refused = judge(*options, *paths(["gating/one-gate"])), cleanup(cluster)
        finally:
            first.kill()
    assert second.status == 3
    assert refused.returncode == 1
    assert all(
        f"another run holds the Lease {'/'.join(KEY)}" in text for text in (second.output, refused.stderr)
    )
    assert ("Node", "", "n1") in cluster.leftovers()
    done = cleanup(cluster)
    assert done.returncode == 0, done.stderr
    assert "removed Node n1" in done.stdout
