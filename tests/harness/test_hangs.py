"""A hang or a slow crash fails the test in which it began, and no other test."""

import json
from pathlib import Path

import pytest

HERE = Path(__file__).parent
HEADER = "apiVersion: sched.test/v1\nkind: Scenario\n"
TOY = f'"${{python}}", -S, "{HERE / "toy_scheduler.py"}"'
TARGET = f"""
    apiVersion: sched.test/v1
    kind: Target
    name: toy
    extends: {HERE / "toy.yaml"}
"""
# Every hang is waited for until the deadline.
OPTIONS = ["--schedtest-target=target.yaml", "--schedtest-report=out", "--schedtest-timeout-scale=0.5"]

pytestmark = pytest.mark.xdist_group("hangs")


@pytest.fixture(scope="module")
def report(judge):
    target = f"""{TARGET}
    components:
      helper: {{command: [{TOY}, label], env: {{TOY_NAME: helper}}}}
    knownIssues: {{test_deadlock_behind_a_known_failure: {{reason: it must hide no hang}}}}
    """
    files = {"target.yaml": target, "test_inner.py": (HERE / "inner" / "hangs.py").read_text()}
    return judge(*OPTIONS, "-n", "1", "test_inner.py", files=files)


@pytest.mark.parametrize("name", ["test_stopped_in_last_stays", "test_deadlock_behind_a_known_failure"])
def test_hang_fails_its_own_test(report, name):
    assert report[name].outcome == "failed", report.output
    assert report[name].text.startswith("toy hung; it last answered in ")


def test_finding_names_the_scenario(report):
    text = report["test_stopped_in_last_stays"].text
    assert text.startswith("toy hung; it last answered in test_stopped_in_last_stays")
    assert "a signal stopped its process" in text


def test_slow_crash_fails_its_own_test(report):
    assert report["test_slow_crash"].text.startswith("toy crashed"), report.output


def test_no_other_test_fails(report):
    failed = [name for name, result in report.results.items() if result.outcome != "passed"]
    assert (len(report.results), len(failed)) == (9, 3), report.output


def test_faults_between_tests_are_reported(report):
    """That includes the clean-up of a worker's last test."""
    saved = json.loads((report.folder / "out/report.json").read_text())
    assert [hang.partition(":")[0] for hang in saved["lateHangs"]] == [
        "toy of toy hung after test_next_after_helpers_slow_crash, where it last answered",
        "toy of toy hung after test_next_after_stop, where it last answered",
    ]
    assert "toy of toy exited with status 1 in the clean-up of test_slow_crash_in_clean_up" in report.output
    assert "2 hangs after a verdict" in report.output


def test_scheduler_that_answers_no_canaries(judge):
    """Its silence about a pod that fits nowhere is no hang, and its deadlock is one."""
    steps = """steps:
      - create: [{node: n1, cpu: 1}, {pod: p, cpu: 2, labels: {toy: %s}}]
      - stays: {pod: p, is: unbound}
    """
    files = {"target.yaml": f"{TARGET}    components: {{toy: {{env: {{TOY_MUTE: 'yes'}}}}}}"}
    for number, deed in enumerate(["deadlock", "none"]):
        files[f"{number}.sched.yaml"] = f"{HEADER}id: {deed}\n{steps % deed}"
    report = judge(*OPTIONS, ".", files=files)
    assert report["deadlock"].text.startswith("toy hung"), report.output
    assert report["none"].outcome == "passed", report.output
