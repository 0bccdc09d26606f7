"""Control characters and lone surrogates in users' texts, on their way from an xdist worker to the files."""

from pytest_schedtest.report.folder import read_report
from pytest_schedtest.report.model import Failure

ESCAPED = r"a\x1b[2J\udc80z"
PYTHON = f"""
def test_fails(schedtest):
    raise AssertionError("{ESCAPED}")
"""


def test_the_model_escapes():
    assert Failure(message="a\x1b[2J\udc80z").message == ESCAPED


def test_every_output_is_escaped(judge):
    words = ["--schedtest-target=kube-scheduler", "--schedtest-report=out", "-n", "1"]
    run = judge("test_own.py", *words, files={"test_own.py": PYTHON})
    assert run["test_fails"].outcome == "failed", run.output
    saved = read_report(run.folder / "out")
    (result,) = saved.report.results
    texts = [
        run.output,
        run["test_fails"].text,
        result.failure.finding,
        saved.evidence(result)["finding.txt"],
    ]
    texts += [(run.folder / "out" / name).read_text() for name in ("report.md", "report.html")]
    for text in texts:
        assert ESCAPED in text
        assert "\x1b" not in text
