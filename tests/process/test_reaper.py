"""Nothing outlives the process that started it."""

import json
import os
import select
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import polling2
import pytest

from pytest_schedtest.process.reaper import Reaper
from pytest_schedtest.process.scratch import make_scratch, remove_scratch

# Every descendant holds a FIFO open, so it reads as ended exactly when they have all gone.
OWNER = """
import asyncio, json, os, signal, sys
from pytest_schedtest.process.child import Child
from pytest_schedtest.process.scratch import make_scratch

FAMILY = '''
import os, signal, subprocess, sys
alive = open(sys.argv[1], "wb", buffering=0)
idle = [sys.executable, "-c", "import signal; signal.pause()"]
subprocess.Popen(idle, stdout=alive, env={})
subprocess.Popen(idle, stdout=alive, start_new_session=sys.platform == "linux")
alive.write(b"!")
signal.pause()
'''

async def main():
    folder = make_scratch("owner")
    await Child.spawn([sys.executable, "-c", FAMILY, sys.argv[1]], env=os.environ, log=folder / "log")
    print(json.dumps(str(folder)), flush=True)

signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job starts without it.
asyncio.run(main())
sys.stdin.read()
"""


def read_when_ready(pipe):
    assert select.select([pipe], [], [], 60)[0]
    return pipe.read(1)


@contextmanager
def family(tmp_path):
    """A process with a scratch folder, a child, a grandchild with no marker and one in a new session."""
    fifo = tmp_path / "alive"
    os.mkfifo(fifo)
    with subprocess.Popen(
        [sys.executable, "-W", "error", "-c", OWNER, fifo],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as owner:
        folder = Path(json.loads(owner.stdout.readline()))
        with fifo.open("rb", buffering=0) as alive:
            assert read_when_ready(alive) == b"!"
            yield owner, folder, alive


@contextmanager
def bystander():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as process:
        yield process


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT], ids=lambda s: s.name)
def test_signal_to_the_whole_group(tmp_path, number):
    """Descendants and folders go, even those that left the group or dropped their environment."""
    with family(tmp_path) as (owner, folder, alive):
        assert folder.is_dir()
        os.killpg(owner.pid, number)
        assert read_when_ready(alive) == b""
        polling2.poll(lambda: not folder.exists(), step=0.01, timeout=60)


def test_ordinary_exit(tmp_path):
    """The clean-up is over by the time the process has exited, and it prints nothing."""
    with family(tmp_path) as (owner, folder, alive):
        assert owner.communicate() == (b"", b"")
        assert not folder.exists()
        assert read_when_ready(alive) == b""


def test_withdrawn_group_is_spared():
    """An id that was withdrawn may belong to someone else by now."""
    reaper = Reaper()
    with bystander() as spared, bystander() as doomed:
        reaper.add(spared.pid)
        reaper.add(doomed.pid)
        reaper.withdraw(spared.pid)
        reaper.finish()
        assert doomed.wait() == -signal.SIGKILL
    assert spared.returncode == 0


def test_killed_reaper_is_replaced(tmp_path):
    """The next one is told everything that the first one knew."""
    first, second = tmp_path / "first", tmp_path / "odd\nname é"
    first.mkdir()
    second.mkdir()
    reaper = Reaper()
    reaper.add(first)
    process = reaper._process  # noqa: SLF001
    process.kill()
    process.wait()
    reaper.add(second)
    reaper.finish()
    assert list(tmp_path.iterdir()) == []


def test_fork_does_not_hold_the_reaper_back():
    """A forked copy that lives on does not keep the pipe open."""
    script = (
        "import os, sys\n"
        "from pytest_schedtest.process.scratch import make_scratch\n"
        "print(make_scratch('fork'), flush=True)\n"
        "if os.fork() == 0: sys.stdin.read()\n"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as owner:
        folder = Path(owner.stdout.readline().strip())
        assert owner.wait(60) == 0
        assert not folder.exists()


def test_scratch_is_private_and_removable(tmp_path):
    """Removal takes read-only folders too, follows no link, and can be repeated."""
    (tmp_path / "precious").touch()
    folder = make_scratch("../a/b c")
    assert folder.stat().st_mode & 0o777 == 0o700
    assert folder.name.startswith("schedtest-")
    (folder / "link").symlink_to(tmp_path)
    (folder / "locked" / "inner").mkdir(parents=True)
    (folder / "locked").chmod(0)
    remove_scratch(folder)
    remove_scratch(folder)
    assert not folder.exists()
    assert (tmp_path / "precious").exists()
