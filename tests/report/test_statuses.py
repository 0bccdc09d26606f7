"""What a report claims, and how it is written."""

from pathlib import Path

import pytest
from made_reports import make, save
from markdown_it import MarkdownIt

from pytest_schedtest.report.folder import Folder, read_report
from pytest_schedtest.report.markdown import render_markdown
from pytest_schedtest.report.model import Failure, TargetInfo

FROZEN = Path(__file__).with_name("frozen-v1")


@pytest.mark.parametrize(
    ("verdicts", "more", "suite", "run"),
    [
        ("passed advisory unsupported", {}, "success", "success"),
        ("passed failed", {}, "failure", "failure"),
        ("passed known", {}, "failure", "failure"),
        ("passed error", {}, "partial", "partial"),
        ("passed unsupported!", {}, "partial", "partial"),
        ("unsupported", {}, "partial", "partial"),
        ("", {}, "partial", "partial"),
        ("passed", {"not_run": ["b"]}, "partial", "partial"),
        ("failed", {"not_run": ["b"]}, "failure", "failure"),
        ("passed", {"interrupted": True}, "success", "partial"),
        ("passed", {"built_in": ["gating", "bind"]}, "success", "partial"),
        ("passed", {"targets": [TargetInfo(name="t", missing=["gang"])]}, "success", "failure"),
    ],
)
def test_status(verdicts, more, suite, run):
    report = make({"a": verdicts}, **more)
    assert (report.suites[0].status, report.status) == (suite, run)
    assert render_markdown(report).startswith(f"# schedtest: {run}\n")
    assert ("This run is partial" in render_markdown(report)) == (not report.complete)


@pytest.mark.parametrize(
    "text",
    [
        "<img src=x onerror=alert(1)> <!--",
        "[a](http://a.test) ![b](c) <http://a.test>",
        "**a** _b_ `c` ~~d~~ \\ &amp; a_b",
        "a | b\n\n# c\n```\n</pre></details>\n\n*d*",
    ],
)
def test_markdown_keeps_text_as_text(text):
    """Whatever the text, the page has the same structure as with a plain word."""

    def structure(word):
        report = make({word: "failed"}, suite=word, target=word, commands=[word])
        result = report.results[0].model_copy(update={"failure": Failure(message=word, finding=word)})
        page = render_markdown(report.model_copy(update={"results": [result]}))
        html = MarkdownIt().enable(["table", "strikethrough"]).render(page)
        return [piece.partition(">")[0] for piece in html.split("<")]

    assert structure(text) == structure("plain")


def test_markdown_fits_in_a_comment():
    page = render_markdown(make({f"test-{number}": "failed" for number in range(5000)}))
    assert len(page) < 65_536
    assert page.endswith("There is more in report.html.\n")


def test_an_earlier_report_goes_and_nothing_else(tmp_path):
    save(tmp_path, make({"a": "failed", "b": "failed"}))
    own = [tmp_path / "notes.txt", tmp_path / "evidence/t/b/notes.txt"]
    for path in own:
        path.write_text("mine")
    Folder(tmp_path).clear()
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == set(own)
    assert not (tmp_path / "evidence/t/a").exists()


def test_evidence_folders_are_apart_and_inside(tmp_path):
    save(tmp_path, make(dict.fromkeys(["../x", "x", "X", "..", "y" * 999], "failed"), target=".."))
    saved = read_report(tmp_path)
    assert len({result.evidence.lower() for result in saved.report.results}) == 5
    for result in saved.report.results:
        assert saved.evidence(result) == {"finding.txt": f"{result.id} broke"}


def test_a_released_report_opens_whole():
    saved = read_report(FROZEN)
    read = saved.report.model_dump_json(by_alias=True, exclude_unset=True, indent=2)
    assert read + "\n" == saved.path.read_text()
    assert all(timeline.events for timeline in saved.timelines())
    assert saved.report.status == "failure"
