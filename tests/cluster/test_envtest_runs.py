"""Runs with KUBEBUILDER_ASSETS set to a folder like envtest's."""

import pytest

from pytest_schedtest.cluster.binaries import find_binaries

PLAIN = "gating-one-gate"
NEEDS_CONTROLLERS = "test_controllers"
NEEDS_KUBE_SCHEDULER = "operator-scheduler-schedules"
PATHS = [
    "schedtest/suites/operator/scheduler-schedules.sched.yaml",
    "test_user.py",
    "schedtest/suites/gating/one-gate.sched.yaml",
]
FILES = {
    "test_user.py": """
        import pytest

        @pytest.mark.schedtest(controllers=["serviceaccount"])
        def test_controllers(schedtest):
            schedtest.expect(kind="ServiceAccount", name="default", count=1)
    """
}


@pytest.fixture(autouse=True)
def _assets(tmp_path, monkeypatch):
    (tmp_path / "envtest").mkdir()
    for name in ("etcd", "kube-apiserver"):
        (tmp_path / "envtest" / name).symlink_to(find_binaries(None, None) / name)
    monkeypatch.setenv("KUBEBUILDER_ASSETS", str(tmp_path / "envtest"))


@pytest.mark.slow
def test_the_rest_comes_from_the_cache(judge):
    report = judge(*PATHS[:2], files=FILES)
    assert [result.outcome for result in report.results.values()] == ["passed"] * 2, report.output


@pytest.mark.slow
def test_the_rest_cannot_be_had(judge, tmp_path, monkeypatch):
    """The run says so once, and skips only the tests that need what is missing."""
    (tmp_path / "file").touch()
    monkeypatch.setenv("SCHEDTEST_CACHE_DIR", str(tmp_path / "file"))  # The download ends before it begins.
    report = judge(*PATHS, files=FILES)
    assert (report.status, report[PLAIN].outcome) == (0, "passed"), report.output
    assert report.output.count("KUBEBUILDER_ASSETS lacks kube-controller-manager and kube-scheduler") == 1
    assert "it needs kube-controller-manager" in report[NEEDS_CONTROLLERS].text
    assert "which is not among the binaries" in report[NEEDS_KUBE_SCHEDULER].text
