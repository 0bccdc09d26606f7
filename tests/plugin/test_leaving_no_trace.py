"""What a run leaves on the machine."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import polling2
import pytest

WAITS = """
import signal
from pathlib import Path

def test_first(schedtest):
    pass

def test_waits(schedtest):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job starts without it.
    schedtest.api_client
    schedtest.create(node="n1")
    Path("waiting").touch()
    schedtest.expect(node="n1", is_="gone", within="10m")
"""


def processes_using(folder):
    found = []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if f"TMPDIR={folder}".encode() in environment.read_bytes().split(b"\0"):
                found.append(environment.parent.name)
    return found


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="finds processes through /proc")
@pytest.mark.parametrize(
    ("number", "status", "workers"),
    [(signal.SIGINT, 2, ()), (signal.SIGTERM, 2, ("-n", "1")), (signal.SIGKILL, -9, ())],
    ids=["ctrl-c", "terminate-xdist", "kill"],
)
def test_interrupted_run(project, number, status, workers):
    """No process or folder is left, the user's kubeconfig was never opened, and no report says too much."""
    project.write("out/report.json", "of an earlier run")
    project.write("test_own.py", WAITS)
    scratch, config = project.path / "tmp", project.path / ".kube" / "config"
    scratch.mkdir()
    config.parent.mkdir()
    os.mkfifo(config)  # Whoever opened it would wait for ever.
    with project.start(
        ".", project.STOCK, "--schedtest-report=out", *workers, TMPDIR=str(scratch), KUBECONFIG=str(config)
    ) as run:
        try:
            polling2.poll(lambda: Path("waiting").exists() or run.poll() is not None, step=0.05, timeout=120)
            assert len(processes_using(scratch)) > 1
            assert list(scratch.iterdir())
            os.killpg(run.pid, number)
            output = run.communicate(timeout=60)[0]
        finally:
            run.kill()
    assert run.returncode == status
    assert "Traceback" not in output
    polling2.poll(lambda: not processes_using(scratch), step=0.05, timeout=60)
    assert not list(scratch.iterdir())
    assert list(config.parent.iterdir()) == [config]
    assert config.is_fifo()
    if number == signal.SIGKILL:
        assert not list(project.path.glob("out/*"))
        return
    report = project.report()
    assert (report["interrupted"], report["complete"]) == (True, False)
    assert [(suite["status"], suite["notRun"]) for suite in report["suites"]] == [("partial", ["test_waits"])]
    assert [(one["id"], one["verdict"]) for one in report["results"]] == [("test_first", "passed")]
