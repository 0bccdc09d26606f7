"""A report claims nothing that the run did not show."""

import pytest

from pytest_schedtest.target.loading import load_target

TWINS = """
class TestA:
    def test_same(self, schedtest):
        pass

class TestB(TestA):
    pass
"""


def test_what_was_not_judged_is_named(project):
    """A claim without its steps, one of two namesakes, and a file that can't be read."""
    project.scenarios(
        "claims/a.sched.yaml",
        fine=project.PASSES,
        undefined={"requires": ["custom-resources"], "steps": [{"do": {"nowhere": {}}}]},
    )
    project.scenarios(
        "moot/a.sched.yaml",
        fine=project.PASSES,
        old={"k8s": "<1.20", "steps": project.PASSES},
        unclaimed={"requires": ["gang"], "steps": project.PASSES},
    )
    project.scenarios("torn/a.sched.yaml", fine=project.PASSES)
    project.write("torn/b.sched.yaml", "[")
    project.write("twins/test_twins.py", TWINS)
    target = project.target("t", features=["custom-resources"])
    project.run(".", target, "--schedtest-report=out", "--continue-on-collection-errors", "-k", "not TestA")
    assert [(suite["name"], suite["status"], suite["notRun"]) for suite in project.report()["suites"]] == [
        ("claims", "partial", []),
        ("moot", "success", []),
        ("torn", "partial", ["torn/b.sched.yaml"]),
        ("twins", "partial", ["twins/test_twins.py::TestA::test_same"]),
    ]


@pytest.mark.parametrize("workers", [[], ["-n", "1"]])
def test_an_earlier_report_does_not_outlive_a_bad_file(project, workers):
    project.write("pytest.ini", "[pytest]\nschedtest_report = out\n")
    project.write("out/report.json", "of an earlier run")
    project.write("a.sched.yaml", "[")
    assert project.run(*workers).ret == 2
    assert [(suite["status"], suite["notRun"]) for suite in project.report()["suites"]] == [
        ("partial", ["a.sched.yaml"])
    ]


def test_a_targets_digest_follows_its_text_and_not_its_place(project):
    for name, settle in (("a/t", "1s"), ("b/t", "1s"), ("c/t", "2s")):
        project.target(name, settle=settle, params={"folder": "${here}"})
    first, moved, changed = (load_target(f"{folder}/t.yaml", project.path).digest for folder in "abc")
    assert first == moved != changed
