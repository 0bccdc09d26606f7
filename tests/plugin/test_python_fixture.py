"""Scenarios written in Python."""

import sys

import pytest

import pytest_schedtest
from pytest_schedtest.harness.api import Schedtest

TESTS = """
import pytest
from kubernetes import client

from pytest_schedtest import Schedtest


@pytest.fixture
def node(schedtest):
    return schedtest.create(node="n1", cpu=2)


@pytest.fixture
def unmet(schedtest, node):
    schedtest.expect(node="n1", is_="gone", within=0.01)


@pytest.fixture
def mistaken(schedtest):
    assert 1 == 2


def test_every_verb(schedtest: Schedtest, schedtest_target, node):
    assert (schedtest_target, node["metadata"]["name"]) == ("t", "n1")
    schedtest.create(pod="p", gates=["a"])
    schedtest.stays(pod="p", is_="unbound", for_=0.01)
    held = schedtest.fault(request="bind", pod="p", do="hold")
    schedtest.patch(pod="p", merge={"spec": {"schedulingGates": None}})
    schedtest.release(held)
    assert schedtest.expect(pod="p", bound_to="n1")["spec"]["nodeName"] == "n1"
    schedtest.delete(pod="p", grace=0)
    schedtest.stop()
    schedtest.do("submit", name="q")
    schedtest.start()
    schedtest.permit(pod="q", do="allow")
    schedtest.expect(pod="q", is_="bound")
    schedtest.run("once")
    schedtest.restart()


def test_api_client(schedtest, node):
    spec = {"schedulerName": schedtest.scheduler_name, "containers": [{"name": "c", "image": "i"}]}
    api = client.CoreV1Api(schedtest.api_client)
    api.create_namespaced_pod(schedtest.namespace, {"metadata": {"name": "p"}, "spec": spec})
    schedtest.expect(pod="p", bound_to="n1")
    assert api.read_namespaced_pod("p", schedtest.namespace).spec.node_name == "n1"


def test_expected_to_raise(schedtest, node):
    with pytest.raises(AssertionError, match="n1"):
        schedtest.expect(node="n1", is_="gone", within=0.01)
    schedtest.expect(node="n1")


@pytest.mark.schedtest(requires=["volume-limits"])
def test_lacks(schedtest):
    pass


def test_skips(schedtest):
    pytest.skip("not today")


def test_plain_assert(schedtest, node):
    assert node["metadata"]["name"] == "n2"


@pytest.mark.schedtest(level="should")
def test_pytest_fail(schedtest):
    pytest.fail("too slow")


@pytest.mark.parametrize("number", [1])
def test_listed(schedtest, number):
    assert number == 2


def test_own_bug(schedtest):
    {}["absent"]


def test_misspelt(schedtest):
    schedtest.create(node="n1", cpus=1)


def test_step_in_fixture(unmet):
    pass


def test_assert_in_fixture(mistaken):
    pass


@pytest.mark.xfail(strict=True)
@pytest.mark.schedtest(always={"kind": "Node", "labels": {}, "count": 0})
def test_marked_xfail(schedtest):
    with pytest.raises(AssertionError):
        schedtest.create(node="n1")
        schedtest.expect(node="n1")


@pytest.mark.xfail
def test_harness_bug(schedtest, monkeypatch):
    monkeypatch.setattr("pytest_schedtest.harness.runner.scenario_runner.one_line", None)
    schedtest.create(node="n1")
"""


def test_python_tests(project):
    """Every verb works, and only the component's doing is judged: a bug is never a known issue."""
    project.write("test_own.py", TESTS)
    target = project.target(
        "t",
        features=[],
        components={"once": {"role": "descheduler", "oneShot": True, "command": [sys.executable, "-V"]}},
        define={"submit": [{"create": {"pod": "${name}", "hold": True}}]},
        knownIssues=dict.fromkeys(["test_listed[1]", "test_*_bug", "test_assert_in_fixture"], "ACME-1"),
    )
    assert project.run(".", target).ret == 1
    assert project.outcomes() == {
        "test_every_verb[t]": "passed",
        "test_api_client[t]": "passed",
        "test_expected_to_raise[t]": "passed",
        "test_lacks[t]": "skip",
        "test_skips[t]": "skip",
        "test_plain_assert[t]": "failure",
        "test_pytest_fail[t]": "xfail",
        "test_listed[1-t]": "xfail",
        "test_own_bug[t]": "failure",
        "test_misspelt[t]": "error",
        "test_step_in_fixture[t]": "failure",
        "test_assert_in_fixture[t]": "error",
        "test_marked_xfail[t]": "xfail",
        "test_harness_bug[t]": "error",
    }
    texts = project.texts()
    assert "assert 'n1' == 'n2'" in texts["test_plain_assert[t]"]
    assert "requests, in order:" in texts["test_plain_assert[t]"]
    assert "KeyError: 'absent'" in texts["test_own_bug[t]"]
    assert "unknown key 'cpus'; did you mean 'cpu'?" in texts["test_misspelt[t]"]
    assert "(test_own.py:15)" in texts["test_step_in_fixture[t]"]
    assert "schedtest itself broke (TypeError)" in texts["test_harness_bug[t]"]


def test_public_names():
    """The package exports the fixture's type, and nothing else."""
    assert pytest_schedtest.__all__ == ["Schedtest"]
    assert pytest_schedtest.Schedtest is Schedtest
    with pytest.raises(AttributeError):
        _ = pytest_schedtest.ScenarioRunner
