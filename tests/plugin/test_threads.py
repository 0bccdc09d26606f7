"""The harness's threads use nothing that pytest or a test can change under them."""

from pathlib import Path

SPY = Path(__file__).with_name("thread_spy.py").read_text(encoding="utf-8")
TARGET = """
    apiVersion: sched.test/v1
    kind: Target
    name: wrapped
    extends: bundled
    components:
      helper:
        role: descheduler
        command: [sh, -c, 'echo "$WHO" > "$0"', "${here}/who.txt"]
        oneShot: true
"""
TESTS = """
    import os
    import tempfile

    import pytest

    os.environ["WHO"] = "set on import"


    @pytest.fixture(autouse=True)
    def upheaval(monkeypatch, tmp_path):
        (tmp_path / "elsewhere").mkdir()
        monkeypatch.chdir(tmp_path / "elsewhere")
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
        for name in ("PATH", "HOME", "PYTHONHOME", "SCHEDTEST_CACHE_DIR", "WHO"):
            monkeypatch.setenv(name, str(tmp_path / "absent"))


    @pytest.mark.schedtest(controllers=["replicaset"])
    def test_passes(schedtest):
        schedtest.create(file="map.yaml")
        schedtest.create([{"node": "n1"}, {"pod": "p"}])
        schedtest.expect(pod="p", bound_to="n1")
        schedtest.run("helper")


    def test_fails(schedtest):
        schedtest.create(node="n1")
        schedtest.expect(node="n1", is_="gone", within="10ms")
"""


def test_a_test_that_changes_the_environment_and_the_folder(judge):
    """The cluster and the components start under its changes, and see none of them."""
    files = {
        "conftest.py": SPY,
        "wrapped.yaml": TARGET,
        "test_user.py": TESTS,
        "map.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: m}}",
    }
    report = judge("--schedtest-target=wrapped.yaml", "--schedtest-report=out", "test_user.py", files=files)
    assert (report.folder / "shared.txt").read_text() == ""
    assert (report["test_passes"].outcome, report["test_fails"].outcome) == ("passed", "failed"), (
        report.output
    )
    assert " test_user.py:" in report["test_fails"].text.replace("(", " ")
    assert (report.folder / "who.txt").read_text() == "set on import\n"


def test_the_early_cluster(judge):
    """A run of built-in suites starts its cluster while pytest is still collecting."""
    report = judge("--schedtest-suite=gating", "-k", "gating-one-gate", files={"conftest.py": SPY})
    assert (report.folder / "shared.txt").read_text() == ""
    assert report.status == 0, report.output
