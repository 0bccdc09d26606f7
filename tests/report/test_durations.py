"""Each test's time is split into phases, in report.json and under `--durations`."""

import json
import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.xdist_group("durations")

TOY = Path(__file__).parent.parent / "harness" / "toy.yaml"
TESTS = """
import pytest

def test_first(schedtest):
    schedtest.create(node="n1")
    schedtest.create(pod="p")
    schedtest.expect(pod="p", is_="bound")

def test_refused(schedtest):
    schedtest.create(pod="p")
    schedtest.stays(pod="p", is_="unbound")

@pytest.mark.schedtest(controllers=["replicaset"])
def test_with_a_controller(schedtest):
    schedtest.stays(pods={}, count=0, may_not_exist=True)
"""


@pytest.fixture(scope="module")
def report(judge):
    target = f"{{apiVersion: sched.test/v1, kind: Target, extends: {TOY}, maxBackoff: 400ms, settle: 1s}}"
    words = ["--schedtest-target=t.yaml", "--schedtest-report=out", "--durations=2", "-n", "1"]
    return judge(*words, "test_inner.py", files={"t.yaml": target, "test_inner.py": TESTS})


def test_each_wait_is_charged_to_its_phase(report):
    assert report.status == 0, report.output
    results = json.loads((report.folder / "out" / "report.json").read_text())["results"]
    phases = {result["id"]: result["phases"] for result in results}
    first, refused, controlled = (
        phases[f"test_{name}"] for name in ("first", "refused", "with_a_controller")
    )
    assert {name for name, seconds in first.items() if seconds} == {
        "startUp",
        "steps",
        "catchingUp",
        "cleanUp",
    }
    assert (refused["backOff"] >= 0.79, refused["settle"]) == (True, 0)
    assert controlled["settle"] + controlled["catchingUp"] >= 0.99
    assert controlled["backOff"] == 0


def test_the_summary_has_the_slowest_tests_and_each_suite(report):
    section = re.search(r"schedtest durations.*?\n(.*?)\n=", report.output, re.DOTALL)[1]
    tests, suites = ([line.split() for line in table.splitlines()[1:]] for table in section.split("\n\n"))
    assert [row[1].startswith("test_") for row in tests] == [True, True]
    assert [row[:-7] for row in suites] == [["t", "own"], ["all"]]
    *phases, total = map(float, suites[-1][-7:])
    assert sum(phases) == pytest.approx(total, abs=0.4)
