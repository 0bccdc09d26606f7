"""Starting, awaiting and killing a child."""

import asyncio
import os
import signal
import sys

import pytest

from pytest_schedtest.process.child import Child, SpawnError, clean_environment, describe_exit

ESCAPE = """
import signal, subprocess, sys
alive = open(sys.argv[1], "wb", buffering=0)
idle = [sys.executable, "-c", "import signal; signal.pause()"]
subprocess.Popen(idle, stdout=alive, start_new_session=True)
alive.write(b"!")
if sys.argv[2] == "stay":
    signal.pause()
"""
IDLE = [sys.executable, "-c", "import signal; signal.pause()"]


@pytest.fixture
def run():
    with asyncio.Runner() as runner:
        yield runner.run


@pytest.fixture
def spawn(run, tmp_path):
    def start(argv, env=os.environ, cwd=None):
        return run(Child.spawn(argv, env=env, log=tmp_path / "log", cwd=cwd))

    return start


def test_output_and_status(run, spawn, tmp_path):
    """Both streams are appended to the log, input is empty, and the folder is the one given."""
    (tmp_path / "log").write_text("earlier\n")
    child = spawn(["sh", "-c", "cat; pwd -P; echo oops >&2; exit 3"], cwd=tmp_path)
    assert run(child.wait()) == child.status == 3
    assert child.log.tail() == ["earlier", str(tmp_path.resolve()), "oops"]


def test_program_comes_from_the_given_path(run, spawn, tmp_path):
    """The child's PATH counts, not ours."""
    (tmp_path / "only-here").write_text("#!/bin/sh\nexit 7\n")
    (tmp_path / "only-here").chmod(0o755)
    assert run(spawn(["only-here"], env={"PATH": str(tmp_path)}).wait()) == 7


def test_waiters_are_independent(run, spawn):
    """Cancelling one harms neither the child nor the others, and killing can be repeated."""
    child = spawn(IDLE)

    async def scenario():
        cancelled, *others = (asyncio.create_task(child.wait()) for _ in range(3))
        await asyncio.wait([cancelled], timeout=0)
        cancelled.cancel()
        await asyncio.wait([cancelled])
        assert child.status is None
        await asyncio.gather(child.kill(), child.kill())
        await child.kill()
        return await asyncio.gather(*others)

    assert run(scenario()) == [-signal.SIGKILL] * 2


@pytest.mark.skipif(sys.platform != "linux", reason="only /proc shows who left the group")
@pytest.mark.parametrize("ending", ["stay", "exit"])
def test_descendants_go_with_the_child(run, spawn, tmp_path, ending):
    """One in a session of its own is gone when `kill` or `wait` returns, and other children live on."""
    os.mkfifo(tmp_path / "alive")
    other = spawn(IDLE)
    child = spawn([sys.executable, "-c", ESCAPE, str(tmp_path / "alive"), ending])
    with (tmp_path / "alive").open("rb", buffering=0) as alive:
        assert alive.read(1) == b"!"
        run(child.kill() if ending == "stay" else child.wait())
        os.set_blocking(alive.fileno(), False)
        assert alive.read(1) == b""
    assert other.status is None
    run(other.kill())


@pytest.mark.parametrize(
    ("content", "mode", "remedy"),
    [
        ("#!/bin/sh\n", 0o644, "chmod"),
        ("#!/no/such/interpreter\n", 0o755, "interpreter"),
        ("plain text\n", 0o755, "not a program for this machine"),
    ],
)
def test_file_that_cannot_run(spawn, tmp_path, content, mode, remedy):
    """Each cause has its own remedy."""
    (tmp_path / "program").write_text(content)
    (tmp_path / "program").chmod(mode)
    with pytest.raises(SpawnError, match=remedy):
        spawn(["./program"], cwd=tmp_path)


@pytest.mark.parametrize(
    ("argv", "remedy"),
    [
        ([], "name a program"),
        (["no-such-scheduler"], "not on PATH; install it"),
        (["scheduler --config x"], "separate list items"),
        (["/no/such/scheduler"], "does not exist"),
        (["sh", "a\0b"], "fix its arguments"),
    ],
)
def test_bad_command(spawn, argv, remedy):
    """Each cause has its own remedy."""
    with pytest.raises(SpawnError, match=remedy):
        spawn(argv, env={"PATH": os.defpath})


def test_bad_folder(spawn, tmp_path):
    """The folder is blamed, not the program."""
    with pytest.raises(SpawnError, match="absent: no such folder"):
        spawn(["sh"], cwd=tmp_path / "absent")


def test_describe_exit():
    """Signals go by name where they have one."""
    assert describe_exit(1) == "exited with status 1"
    assert describe_exit(-signal.SIGSEGV) == "was killed by SIGSEGV"
    assert describe_exit(-200) == "was killed by signal 200"


def test_clean_environment(monkeypatch):
    """Nothing points at another cluster, and loopback joins the hosts that skip a proxy."""
    hidden = {"KUBECONFIG", "KUBERNETES_MASTER", "KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT"}
    for name in (*hidden, "KEPT"):
        monkeypatch.setenv(name, "x")
    monkeypatch.setenv("NO_PROXY", "a.test, localhost")
    monkeypatch.setenv("no_proxy", "b.test")
    env = clean_environment()
    assert not hidden & env.keys()
    assert env["KEPT"] == "x"
    assert env["NO_PROXY"] == env["no_proxy"] == "a.test,localhost,b.test,127.0.0.1,::1"
    monkeypatch.setenv("no_proxy", "*")
    assert clean_environment()["NO_PROXY"] == "*"
