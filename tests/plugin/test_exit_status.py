"""Verdicts, findings and exit status, on a real cluster."""

import os
import sys

import pytest

BUILT_IN = "schedtest/suites/gating/one-gate.sched.yaml"
NO_GATES = {"plugins": {"multiPoint": {"disabled": [{"name": "SchedulingGates"}]}}}


@pytest.mark.parametrize(
    "workers", [(), pytest.param(("-n", "2"), marks=pytest.mark.slow)], ids=["alone", "xdist"]
)
def test_six_verdicts(project, workers):
    """Each reaches JUnit as the manual says, and a failure outweighs an error."""
    project.scenarios(
        "a.sched.yaml",
        passes=project.PASSES,
        fails=project.FAILS,
        advises={"steps": project.FAILS, "level": "should"},
        listed=project.FAILS,
        lacks={"steps": project.PASSES, "requires": ["volume-limits"]},
        old={"steps": project.PASSES, "k8s": "<1.20"},
        breaks=project.BREAKS,
    )
    target = project.target("t", features=[], knownIssues={"listed": "ACME-1", "breaks": "ACME-2"})
    result = project.run(".", target, "--schedtest-report=out", *workers)
    assert [(one["id"], one["verdict"], bool(one["evidence"])) for one in project.report()["results"]] == [
        ("advises", "advisory", True),
        ("breaks", "error", True),
        ("fails", "failed", True),
        ("lacks", "unsupported", False),
        ("listed", "known", True),
        ("old", "unsupported", False),
        ("passes", "passed", False),
    ]
    result.stdout.re_match_lines(
        [
            r"target +suite +passed +failed +advisory +known +unsupported +error +status",
            r"t +own( +1){4} +2 +1 +failure",
        ]
    )
    assert project.outcomes() == {
        "passes[t]": "passed",
        "fails[t]": "failure",
        "advises[t]": "xfail",
        "listed[t]": "xfail",
        "lacks[t]": "skip",
        "old[t]": "skip",
        "breaks[t]": "error",
    }
    assert result.ret == 1
    texts = project.texts()
    assert texts["advises[t]"].startswith("advisory: ")
    assert texts["listed[t]"].startswith("known: ACME-1: ")
    assert "the cluster serves no v1 Nonesuch" in texts["breaks[t]"]
    for part in ("(a.sched.yaml:3)", "expected:", "happened:", "requests, in order:", "to run it again:"):
        assert part in texts["fails[t]"]
    assert texts["fails[t]"] in result.stdout.str()
    assert "pytest_schedtest/" not in result.stdout.str()


def test_known_issues_and_strict(project):
    """An entry covers only the cases and releases that it names, and must keep failing unless flaky."""
    cases = {"steps": ["${steps}"], "cases": {"x": {"steps": project.FAILS}, "y": {"steps": project.PASSES}}}
    project.scenarios(
        "a.sched.yaml",
        cased=cases,
        fixed=project.PASSES,
        flaky=project.PASSES,
        elsewhere=project.PASSES,
        advises={"steps": project.FAILS, "level": "should"},
    )
    issues = {
        "cas*[x]": {"reason": "A", "k8s": ">=1.20"},
        "fix?d": "B",
        "flaky": {"reason": "C", "flaky": True},
        "elsewhere": {"reason": "D", "k8s": "<1.20"},
    }
    target = project.target("t", knownIssues=issues, knownIssuesCheckedOn=None)
    assert project.run(".", target, "--schedtest-strict").ret == 1
    assert project.outcomes() == {
        "cased[x-t]": "xfail",
        "cased[y-t]": "passed",
        "fixed[t]": "failure",
        "flaky[t]": "passed",
        "elsewhere[t]": "passed",
        "advises[t]": "failure",
    }
    assert "Remove it from knownIssues" in project.texts()["fixed[t]"]
    assert "--schedtest-strict" in project.texts()["advises[t]"]


def test_known_issue_may_pass_on_a_newer_release(project):
    """The pass is reported everywhere and fails nothing, and an issue that is still there stays known."""
    project.scenarios("a.sched.yaml", fixed=project.PASSES, remains=project.FAILS)
    target = project.target(
        "t", knownIssues={"fixed": "A-1", "remains": "A-2"}, knownIssuesCheckedOn="1.28.0"
    )
    ran = project.run(".", target, "--schedtest-strict", "--schedtest-report=out")
    assert ran.ret == 0
    assert project.outcomes() == {"fixed[t]": "passed", "remains[t]": "xfail"}
    fixed = project.report()["results"][0]
    assert (fixed["verdict"], fixed["unexpectedPass"], fixed["reason"]) == ("passed", True, "A-1")
    pages = [(project.path / "out" / name).read_text() for name in ("report.md", "report.html")]
    for text in (ran.stdout.str(), *pages):
        assert "1 known issue passed, on a release that the list was not checked on" in text
        assert "fixed on t: A-1" in text


def test_fresh_processes_and_stretched_deadlines(project):
    """Every scenario of every target gets a new process, and an advisory or a skip fails nothing."""
    note = ["sh", "-c", 'echo "$0" >> "${here}/starts"; exec sleep 600']
    targets = [
        project.target(
            name,
            ready=[],
            maxBackoff="0s",
            components={"scheduler": None, "c": {"role": "operator", "command": [*note, name]}},
        )
        for name in ("s", "t")
    ]
    late = [*project.PASSES, {"expect": {"node": "n1", "is": "gone", "within": "2s"}}]
    project.scenarios("a.sched.yaml", a=project.PASSES, b={"steps": late, "level": "should"})
    result = project.run(".", *targets, "--schedtest-fresh", "--schedtest-timeout-scale=0.2")
    assert result.ret == 0
    assert project.outcomes() == {"a[s]": "passed", "b[s]": "xfail", "a[t]": "passed", "b[t]": "xfail"}
    assert (project.path / "starts").read_text().split() == ["s", "s", "t", "t"]
    assert "within 0.4s" in project.texts()["b[s]"]


@pytest.mark.slow
def test_failures_can_be_run_again(project, monkeypatch):
    """By the printed command and by --lf, from a folder that is not the rootdir, whatever the names."""
    project.write("pytest.ini", "[pytest]\nschedtest_target = my target.yaml")
    project.target("my target", name="t", params=NO_GATES)
    cases = {"steps": project.FAILS, "cases": {"x": {}}}
    project.scenarios("it's mine/a b.sched.yaml", **{"v1.2": cases, "passes": project.PASSES})
    (project.path / "elsewhere").mkdir()
    monkeypatch.chdir(project.path / "elsewhere")
    monkeypatch.setenv("PATH", os.defpath)  # As in a virtual environment that is not active.
    project.path /= "elsewhere"
    assert project.run("../it's mine", BUILT_IN).ret == 1
    findings = project.texts()
    assert list(findings) == ["gating-one-gate[t]", "v1.2[x-t]"]
    again = project.collect("../it's mine", BUILT_IN, "--lf")
    assert [name.partition("::")[2] for name in again] == list(findings)
    for name, finding in findings.items():
        assert project.rerun(finding).ret == 1
        assert project.outcomes() == {name: "failure"}


def test_exit_first_under_xdist(project):
    """It exits as a failure, though xdist calls it an interruption and a Python file can't be collected."""
    project.scenarios("a.sched.yaml", a=project.FAILS)
    project.write("test_broken.py", "import nonesuch")
    assert project.run(".", project.STOCK, "-n", "1", "--maxfail=2").ret == 1
    assert project.outcomes()["a[kube-scheduler]"] == "failure"


@pytest.mark.parametrize(("words", "skipped"), [((), 1), (("-x",), 0)])
def test_cluster_that_does_not_start(project, words, skipped):
    """It is one error with its log, even on a test that is marked xfail."""
    for name in ("etcd", "kube-apiserver"):
        project.write(f"bin/{name}", "#!/bin/sh\necho out of order\nexit 1").chmod(0o755)
    project.write("test_a.py", "import pytest\n@pytest.mark.xfail\ndef test_a(schedtest): 0")
    project.write("test_b.py", "def test_b(schedtest): 0")
    result = project.run(".", project.STOCK, "--schedtest-bin-dir=bin", *words)
    assert result.ret == 3
    result.assert_outcomes(errors=1, skipped=skipped)
    assert "out of order" in project.texts()["test_a[kube-scheduler]"]


@pytest.mark.parametrize("workers", [(), ("-n", "2")], ids=["alone", "xdist"])
@pytest.mark.slow
def test_targets_that_do_not_start(project, workers):
    """Each is one error with its log, as text. No known issue hides it, and the status is 3."""
    log = "]]></failure> \\x1b[2J\\x00\\u202e last words"
    commands = {
        "missing": ["no-such-scheduler"],
        "exits": [sys.executable, "-c", f"print('{log}'); exit(7)"],
        "idle": ["sh", "-c", "echo still waiting; exec sleep 600"],
    }
    ready = [{"create": {"pod": "p"}}, {"expect": {"pod": "p", "is": "bound", "within": "1s"}}]
    targets = [
        project.target(
            name,
            components={"scheduler": {"command": command}},
            knownIssues={"*": "everything"},
            ready=ready if name == "idle" else None,
        )
        for name, command in commands.items()
    ]
    project.scenarios("a.sched.yaml", **dict.fromkeys("abcd", project.PASSES))
    result = project.run(".", *targets, "--schedtest-report=out", *workers)
    assert [suite["status"] for suite in project.report()["suites"]] == ["partial"] * 3
    assert [one["verdict"] for one in project.report()["results"]] == ["error"] * 12
    assert len(list(project.path.glob("out/evidence/*/*/finding.txt"))) == 3
    assert result.ret == 3
    result.assert_outcomes(errors=3, skipped=9)
    output, texts = result.stdout.str(), "\n".join(project.texts().values())
    for part in ("it is not on PATH", "]]></failure> \\u202e last words", "still waiting"):
        assert texts.count(part) == 1
        assert part in output
    assert output.count("last words") == output.count("still waiting") == 1
    assert "\x1b" not in output
