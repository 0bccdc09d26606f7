"""The report of one real run, with Secrets and hostile text in it."""

import base64
import json
import sys

import pytest
from ruamel.yaml import YAML

from pytest_schedtest.report.folder import read_report

pytestmark = pytest.mark.xdist_group("real-report")

SECRETS = ["hunter2-from-a-step", "swordfish-from-a-file", "open-sesame-by-client", "made-by-the-component"]
HOSTILE = "</pre><script>alert(1)</script> [x](http://a.test) | @someone"
BLAB = f"""
import json, os, signal, ssl, sys, base64, urllib.request
config = json.load(open(os.environ["KUBECONFIG"]))
cluster, token = config["clusters"][0]["cluster"], config["users"][0]["user"]["token"]
tls = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
direct = urllib.request.ProxyHandler({{}})
opener = urllib.request.build_opener(direct, urllib.request.HTTPSHandler(context=tls))
def call(path, body=None):
    headers = {{"Authorization": "Bearer " + token, "Content-Type": "application/json"}}
    return opener.open(urllib.request.Request(cluster["server"] + path, body, headers))
open(sys.argv[1], "a").write(token + "\\n")
print(token, os.environ["VENDOR_API_KEY"], {HOSTILE!r})
own = {{"metadata": {{"generateName": "own-"}}, "stringData": {{"k": {SECRETS[3]!r}}}}}
print(own, call("/api/v1/namespaces/default/secrets", json.dumps(own).encode()).read())
for line in call("/api/v1/secrets?watch=true"):
    for value in json.loads(line)["object"].get("data", {{}}).values():
        print("saw", value, base64.b64decode(value))
"""
TARGET = """
apiVersion: sched.test/v1
kind: Target
name: t
extends: kube-scheduler
components:
  blab:
    role: operator
    command: ["${python}", "${here}/blab.py", "${here}/tokens"]
    env: {VENDOR_API_KEY: key-from-the-target}
settle: 100ms
"""


def secret(name, value):
    return f"{{apiVersion: v1, kind: Secret, metadata: {{name: {name}}}, stringData: {{k: {value}}}}}"


SCENARIO = f"""
apiVersion: sched.test/v1
kind: Scenario
id: leaky
title: {HOSTILE!r}
steps:
  - create: {secret("a", SECRETS[0] + "x" * 300)}
  - create: {{file: secret.yaml}}
  - create: {{node: n1}}
  - fault: {{request: bind, pod: p, do: fail, status: 503, times: 1}}
  - create: {{pod: p, annotations: {{note: {HOSTILE!r}}}}}
  - expect: {{pod: p, boundTo: n1}}
  - expect: {{kind: Secret, name: b, match: {{data: {{k: d3Jvbmc=}}}}, within: 10ms}}
"""
PYTHON = f"""
from kubernetes.client import CoreV1Api

def test_asserts(schedtest):
    body = {{"metadata": {{"name": "c"}}, "stringData": {{"k": {SECRETS[2]!r}}}}}
    made = CoreV1Api(schedtest.api_client).create_namespaced_secret(schedtest.namespace, body)
    schedtest.create(node="n1")
    assert made.data == {{}}

def test_breaks(schedtest):
    print(open("secret.yaml").read())
    int(open("secret.yaml").read())

def test_deselected(schedtest):
    pass
"""
GATE = "schedtest/suites/gating/one-gate.sched.yaml"


@pytest.fixture(scope="module")
def run(judge):
    files = {
        "t.yaml": TARGET,
        "blab.py": BLAB,
        "a.sched.yaml": SCENARIO,
        "secret.yaml": secret("b", SECRETS[1]),
        "test_own.py": PYTHON,
    }
    words = ["--schedtest-target=t.yaml", "--schedtest-report=out", "-k", "not deselected", "-n", "1"]
    return judge(".", GATE, *words, files=files)


@pytest.fixture(scope="module")
def saved(run):
    return read_report(run.folder / "out")


def result_of(saved, name):
    return next(result for result in saved.report.results if result.id == name)


def test_results(run, saved):
    """A Python test that breaks by itself is an error, and what was left out is named."""
    report = saved.report
    assert [(result.suite, result.id, result.verdict) for result in report.results] == [
        ("gating", "gating-one-gate", "passed"),
        ("own", "leaky", "failed"),
        ("own", "test_asserts", "failed"),
        ("own", "test_breaks", "error"),
    ], run.output
    gating, own = report.suites
    assert (gating.status, own.status, own.not_run) == ("partial", "failure", ["test_deselected"])
    assert "gating-one-gate" not in gating.not_run
    assert len(gating.not_run) >= 19
    assert "bind" in report.suites_not_run
    assert report.versions.python == sys.version.split()[0]
    assert report.versions.kubernetes.startswith("1.")
    failure = result_of(saved, "leaky").failure
    assert (failure.file, failure.line) == ("a.sched.yaml", 13)
    assert failure.step.startswith("expect: {kind: Secret")
    failure = result_of(saved, "test_asserts").failure
    assert (failure.file, failure.line, failure.step) == ("test_own.py", 8, "")
    assert result_of(saved, "test_breaks").failure.message.startswith("ValueError")


def test_evidence(saved):
    files = saved.evidence(result_of(saved, "leaky"))
    assert set(files) == {
        "finding.txt",
        "history.json",
        "objects.yaml",
        "logs/scheduler.log",
        "logs/blab.log",
    }
    requests = json.loads(files["history.json"])["requests"]
    binds = [(one["status"], one.get("fault")) for one in requests if one.get("subresource") == "binding"]
    assert binds == [(503, "injected"), (201, None)]
    objects = {
        (obj["kind"], obj["metadata"]["name"]): obj
        for obj in YAML(typ="safe").load_all(files["objects.yaml"])
    }
    assert objects["Pod", "p"]["spec"]["nodeName"] == "n1"
    assert objects["Pod", "p"]["metadata"]["annotations"]["note"] == HOSTILE
    assert objects["Secret", "b"]["data"] == {"k": "[hidden]"}
    assert "saw [hidden] b'[hidden]'" in files["logs/blab.log"]
    assert HOSTILE in files["logs/blab.log"]


def test_timeline(saved):
    timeline = saved.timelines()[saved.report.results.index(result_of(saved, "leaky"))]
    lane = [(event.kind, event.text) for event in timeline.events if event.lane == "pod p"]
    assert lane[:2] == [("change", "pod p created"), ("delivery", "scheduler was sent: pod p created")]
    assert ("change", "pod p bound to n1") in lane
    assert [kind for kind, text in lane if "bind pod p to n1" in text] == ["fault", "request"]
    steps = [event for event in timeline.events if event.kind == "step"]
    assert len(steps) == 7
    assert steps[-1].at < timeline.failed_at <= timeline.seconds


def test_nothing_secret_is_kept(run):
    """Not in the report, the terminal or JUnit, whether plain or encoded."""
    tokens = (run.folder / "tokens").read_text().split()
    assert tokens
    files = [run.folder / "junit.xml", *(path for path in (run.folder / "out").rglob("*") if path.is_file())]
    for where, text in {"output": run.output, **{path: path.read_text() for path in files}}.items():
        for secret in [*SECRETS, *tokens, "key-from-the-target"]:
            assert secret not in text, where
            assert base64.b64encode(secret.encode()).decode()[:20] not in text, where


def test_hostile_text_stays_text(run):
    for name in ("report.md", "report.html"):
        assert "<script>alert" not in (run.folder / "out" / name).read_text()
    assert "&lt;/pre&gt;&lt;script&gt;alert" in (run.folder / "out" / "report.md").read_text()
