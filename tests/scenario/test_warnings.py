"""`schedtest lint` warns of the likely mistakes that only a run can prove."""

import pytest

from pytest_schedtest.cli import main
from pytest_schedtest.files.shipped import SUITES, TARGETS

STEPS = """apiVersion: sched.test/v1
kind: Scenario
id: a
steps:
  - create: [{node: "n${i}", count: 2}, {file: node.yaml}, {pod: p, labels: {app: web}}]
  - patch: {pod: p, json: {op: add, path: /metadata/labels/acme.io~1tier, value: gold}}
  - expect: {pod: p, is: bound}
"""


@pytest.fixture
def lint(tmp_path, monkeypatch, capsys):
    def run(step, *options):
        monkeypatch.chdir(tmp_path)
        (tmp_path / "node.yaml").write_text("{apiVersion: v1, kind: Node, metadata: {name: from-file}}")
        (tmp_path / "a.sched.yaml").write_text(f"{STEPS}  - {step}\n")
        return main(["lint", "--strict", "a.sched.yaml", *options]), capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("step", "warning"),
    [
        ("stays: {pod: p, boundTo: nl, count: 0}", "node the name or label 'nl'"),
        ("stays: {pod: p, match: {spec: {nodeName: {$not: nl}}}}", "node the name or label 'nl'"),
        ("stays: {requests: {verb: bind, name: pp}, count: 0}", "did you mean 'p'?"),
        ("expect: {pods: {app: wbe}, is: removed}", "did you mean 'web'?"),
        ("stays: {pod: p, match: {metadata: {labels: {ap: null}}}}", "did you mean 'app'?"),
        ("stays: {pod: p, match: {spec: {schedulingGates: []}}}", "only if that list is empty"),
        ("stays: {pod: p, match: {spec: {zzz: null}}}", "a Pod has no field spec.zzz"),
        ("stays: {requests: {by: schedular}, count: 0}", "did you mean 'scheduler'?"),
        ("do: remove-duplicate", "did you mean 'remove-duplicates'?"),
        ("run: {component: descheduler, params: {dryrun: true}}", "did you mean 'dryRun'?"),
    ],
)
def test_warning(lint, step, warning):
    status, output = lint(step)
    assert status == 1, output
    assert output.startswith("a.sched.yaml:8: warning: ")
    assert warning in output


@pytest.mark.parametrize(
    "step",
    [
        "stays: {pod: p, boundTo: [n1, from-file], count: 0}",
        "stays: {pods: {acme.io/tier: gold}, is: removed, count: 0}",
        "stays: {pods: {app: other}, count: 0, mayNotExist: true}",
        "stays: {pods: {app: other}, namespace: kube-system, count: 0}",
        "stays: {requests: {by: binder}, count: 0}",
        "do: make-a-queue",
    ],
)
def test_no_warning(lint, step):
    status, output = lint(step)
    assert status == 0, output


def test_component_is_looked_for_in_the_targets(lint):
    status, output = lint("stop: binder", "--target=kube-scheduler")
    assert status == 1, output
    assert "no component has the name or role 'binder'" in output


@pytest.mark.usefixtures("vendor_checkouts")
def test_built_in_suites_have_no_warning(capsys):
    assert main(["lint", "--strict", str(SUITES), str(TARGETS)]) == 0, capsys.readouterr().out


def test_scenario_with_no_check(tmp_path, capsys):
    (tmp_path / "a.sched.yaml").write_text(STEPS.partition("  - create")[0] + "  - create: {pod: p}")
    assert main(["lint", "--strict", str(tmp_path)]) == 1
    assert "a.sched.yaml:1: warning: this scenario checks nothing" in capsys.readouterr().out
