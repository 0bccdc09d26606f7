"""The commands that read reports."""

import json

import pytest
from made_reports import make, save

from pytest_schedtest.cli import compare, merge
from pytest_schedtest.report.folder import read_report
from pytest_schedtest.report.model import TargetInfo, Versions


@pytest.fixture
def saved(tmp_path):
    return lambda *reports: [save(tmp_path / str(number), report) for number, report in enumerate(reports)]


@pytest.mark.parametrize(
    ("before", "after", "status", "heading"),
    [
        ("passed", "passed", 0, "no verdict changed"),
        ("failed", "failed", 0, "no verdict changed"),
        ("passed", "failed", 1, "regression"),
        ("passed", "passed failed passed", 1, "regression"),
        ("passed", "known", 1, "regression"),
        ("passed", "advisory", 1, "regression"),
        ("passed", "unsupported", 1, "regression"),
        ("advisory", "failed", 1, "regression"),
        ("", "failed", 1, "regression"),
        ("passed", "error", 3, "no longer proven"),
        ("passed", "", 3, "no longer proven"),
        ("known", "passed", 0, "fixed"),
        ("known", "failed?", 0, "fixed"),
        ("failed?", "known", 1, "regression"),
        ("failed", "known", 0, "other change"),
        ("", "passed", 0, "other change"),
    ],
)
def test_compare(saved, capsys, before, after, status, heading):
    paths = saved(make({"a": before, "b": "passed"}), make({"a": after, "b": "passed"}, target="renamed"))
    assert compare.main(paths) == status
    assert heading in capsys.readouterr().out


@pytest.mark.parametrize(
    ("more", "status"),
    [
        ({"suites_digest": "other"}, 0),
        ({"suites_digest": "other", "not_run": ["a"]}, 3),
        ({"suites_digest": "other", "suite": "bind"}, 3),
    ],
)
def test_a_removed_scenario_is_not_a_skipped_one(saved, more, status):
    assert compare.main(saved(make({"a": "passed", "b": "passed"}), make({"b": "passed"}, **more))) == status


def test_an_own_test_that_is_missing_is_not_proven(saved):
    old, new = make({"a": "passed", "b": "passed"}, suite="own"), make({"b": "passed"}, suite="own")
    assert compare.main(saved(old, new)) == 3


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('{\n"kind": ', "report.json:2: this is not valid JSON"),
        ("[" * 100_000, "this is not valid JSON"),
        ("[]", "this is not a ConformanceReport"),
        ('{"kind": "ConformanceReport", "apiVersion": "sched.test/v9"}', "upgrade schedtest"),
        ('{"kind": "ConformanceReport", "apiVersion": "sched.test/v1"}', "the key 'results' is missing"),
        (None, "can't read it"),
    ],
    ids=lambda value: str(value)[:20],
)
@pytest.mark.parametrize("command", [compare, merge])
def test_bad_report(tmp_path, capsys, command, text, problem):
    if text:
        (tmp_path / "report.json").write_text(text)
    assert command.main([str(tmp_path), str(tmp_path)]) == 2
    assert problem in capsys.readouterr().err


def test_merge_completes_a_split_run(saved, tmp_path):
    both = ("gating", "bind")
    first, second, third = saved(
        make({"a": "passed"}, not_run=["b"], built_in=both, interrupted=True),
        make({"b": "advisory"}, not_run=["a"], built_in=both),
        make({"c": "passed"}, suite="bind", built_in=both),
    )
    assert merge.main([first, third, first, f"--out={tmp_path}/out"]) == 0
    report = read_report(tmp_path / "out").report
    assert [(suite.status, suite.not_run) for suite in report.suites] == [("success", []), ("partial", ["b"])]
    assert (report.status, report.interrupted, len(report.results)) == ("partial", True, 2)
    assert merge.main([second, f"{tmp_path}/out", "-o", f"{tmp_path}/out"]) == 0
    whole = read_report(tmp_path / "out")
    assert (whole.report.status, whole.report.interrupted) == ("success", False)
    assert whole.evidence(whole.report.results[-1]) == {"finding.txt": "b broke"}


def test_a_second_try_does_not_erase_a_failure(saved, capsys):
    assert merge.main(saved(make({"a": "failed"}), make({"a": "passed"}))) == 0
    report = json.loads(capsys.readouterr().out)
    assert [(one["round"], one["verdict"]) for one in report["results"]] == [(1, "failed"), (2, "passed")]
    assert report["suites"][0]["status"] == "failure"


@pytest.mark.parametrize(
    "other",
    [
        {"suites_digest": "b"},
        {"versions": Versions(kubernetes="1.30.3")},
        {"strict": True},
        {"targets": [TargetInfo(name="t", features=["priority"])]},
        {"targets": [TargetInfo(name="t", digest="other")]},
    ],
)
def test_merge_refuses_different_runs(saved, capsys, tmp_path, other):
    head = {"suites_digest": "a", "versions": Versions(kubernetes="1.34.3")}
    paths = saved(make({"a": "passed"}, **head), make({"b": "passed"}, **head | other))
    assert merge.main([*paths, f"--out={tmp_path}/out"]) == 2
    assert "merge only the parts of one run" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_merge_keeps_crashes(saved, tmp_path):
    paths = saved(make({"a": "passed"}, late_crashes=["<b>"]), make({"b": "passed"}, late_crashes=["<a>"]))
    assert merge.main([*paths, f"--out={tmp_path}/out"]) == 0
    assert read_report(tmp_path / "out").report.late_crashes == ["<a>", "<b>"]
    assert "<pre>&lt;a&gt;</pre>" in (tmp_path / "out/report.md").read_text()


def test_merge_copies_nothing_from_outside_a_report(saved, tmp_path):
    (path,) = saved(make({"a": "failed"}))
    (tmp_path / "finding.txt").write_text("private")
    file = tmp_path / "0" / "report.json"
    file.write_text(file.read_text().replace("evidence/t/a", "evidence/../.."))
    assert merge.main([path, f"--out={tmp_path}/out"]) == 0
    assert not (tmp_path / "out" / "evidence").exists()
