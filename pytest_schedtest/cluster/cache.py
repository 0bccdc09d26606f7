"""The per-user cache of control-plane binaries: one folder for each platform and release."""

import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import orjson
import platformdirs

from pytest_schedtest.kube.versions import Version, format_version, parse_version

PROGRAMS = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler")

_SIZES = "sizes.json"
_PARTIAL = "partial-"
_SYSTEMS = {"darwin": "osx", "windows": "win"}
_MACHINES = {"x86_64": "64", "amd64": "64"}


def this_platform() -> str:
    """Returns conda's name for this platform, such as `linux-64`."""
    system, machine = platform.system().lower(), platform.machine().lower()
    return f"{_SYSTEMS.get(system, system)}-{_MACHINES.get(machine, machine)}"


def is_program(path: Path) -> bool:
    return os.access(path, os.X_OK) and path.is_file()


class BinaryCache:
    """Stores downloaded Kubernetes binaries. A release appears by one rename, so readers need no lock."""

    def __init__(self) -> None:
        chosen = os.environ.get("SCHEDTEST_CACHE_DIR")
        self.root = (
            Path(chosen).expanduser().absolute() if chosen else platformdirs.user_cache_path("schedtest")
        )
        self.platform = this_platform()
        self._folder = self.root / self.platform

    def path(self, release: Version) -> Path:
        return self._folder / format_version(release)

    def releases(self) -> list[Version]:
        """Returns the releases whose binaries are all present and complete, oldest first."""
        found = []
        with suppress(OSError):
            for entry in self._folder.iterdir():
                with suppress(OSError, ValueError):
                    release = parse_version(entry.name)
                    if entry == self.path(release) and _is_complete(entry):
                        found.append(release)
        return sorted(found)

    @contextmanager
    def workspace(self) -> Iterator[Path]:
        """Takes the write lock, removes unfinished downloads, and yields an empty folder for a new one."""
        import filelock  # noqa: PLC0415 - it is slow to load, and only a download needs it

        self._folder.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self._folder / "lock")
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            sys.stderr.write(f"schedtest: waiting for another download into {self.root}\n")
            lock.acquire()
        try:
            self._clear_partial()
            yield Path(tempfile.mkdtemp(prefix=_PARTIAL, dir=self._folder))
        finally:
            self._clear_partial()
            lock.release()

    def publish(self, release: Version, binaries: Path) -> Path:
        """Moves downloaded binaries into the cache, replacing any damaged copy. Returns their folder."""
        for name in PROGRAMS:
            with (binaries / name).open("rb") as file:
                os.fsync(file.fileno())  # Or a power cut could leave the right size and the wrong content.
        (binaries / _SIZES).write_bytes(orjson.dumps(_sizes(binaries)))
        with suppress(FileNotFoundError):
            self.path(release).rename(binaries.with_name("damaged"))
        return binaries.rename(self.path(release))

    def _clear_partial(self) -> None:
        for leftover in self._folder.glob(f"{_PARTIAL}*"):
            shutil.rmtree(leftover, ignore_errors=True)


def _sizes(folder: Path) -> dict[str, int]:
    return {name: (folder / name).stat().st_size for name in PROGRAMS}


def _is_complete(folder: Path) -> bool:
    recorded = orjson.loads((folder / _SIZES).read_bytes())
    return recorded == _sizes(folder) and all(is_program(folder / name) for name in PROGRAMS)
