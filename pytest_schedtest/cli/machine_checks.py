"""The checks that `doctor` makes before it starts anything."""

import os
import platform
import resource
import shutil
import socket
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from pytest_schedtest.cluster.binaries import TESTED_PLATFORM
from pytest_schedtest.cluster.cache import BinaryCache
from pytest_schedtest.cluster.envtest import Binaries, missing_programs
from pytest_schedtest.cluster.kind.tools import find_engine
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.kube.versions import format_version

_GB = 10**9
_MIN_OPEN_FILES = 1024


class Check(NamedTuple):
    """One result of `schedtest doctor`. Any lines of `text` after the first give details."""

    state: Literal["ok", "info", "warning", "failed"]
    subject: str
    text: str


def check_machine(bin_dir: Path | None) -> Iterator[Check]:
    cache = BinaryCache()
    yield Check("ok", "python", f"{platform.python_version()}, {sys.executable}")
    if cache.platform != TESTED_PLATFORM:
        yield Check("warning", "platform", f"{cache.platform} is untested; try a {TESTED_PLATFORM} container")
    if bin_dir is None:
        yield _cache(cache)
    yield _temporary_folder()
    yield _open_files()
    yield _loopback()
    try:
        yield Check("info", "containers", f"{find_engine(1)} works, so kind can be used")
    except InputError:
        yield Check("info", "containers", "no container engine works; only kind needs one")


def check_binaries(binaries: Binaries) -> Check:
    if missing := " and ".join(missing_programs(binaries.folder)):
        text = f"{binaries.folder} lacks {missing}, so some tests can't run"
        return Check("warning", "binaries", binaries.note or text)
    return Check("ok", "binaries", binaries.note or str(binaries.folder))


def _cache(cache: BinaryCache) -> Check:
    releases = ", ".join(map(format_version, cache.releases()))
    home = next(folder for folder in (cache.root, *cache.root.parents) if os.path.isdir(folder))  # noqa: PTH112
    free = shutil.disk_usage(home).free / _GB
    text = f"{cache.root} holds {releases or 'no release'}, with {free:.1f} GB free"
    if free < 1 or not os.access(home, os.W_OK):
        remedy = "to add a release, set SCHEDTEST_CACHE_DIR to a writable folder with 1 GB free"
        return Check("info" if releases else "warning", "cache", f"{text}; {remedy}")
    return Check("ok", "cache", text)


def _temporary_folder() -> Check:
    remedy = "set TMPDIR to a writable folder with 1 GB free"
    try:
        folder = tempfile.gettempdir()
        free = shutil.disk_usage(folder).free / _GB
    except OSError as error:
        return Check("failed", "free space", f"no temporary folder ({error.strerror}); {remedy}")
    text = f"{free:.1f} GB in {folder}"
    if free < 1:
        return Check("warning", "free space", f"{text}; {remedy}")
    return Check("ok", "free space", text)


def _open_files() -> Check:
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    if limit == resource.RLIM_INFINITY:
        return Check("ok", "open files", "no limit")
    if limit < _MIN_OPEN_FILES:
        return Check("warning", "open files", f"the limit of {limit} is low; raise it with `ulimit -n 4096`")
    return Check("ok", "open files", f"up to {limit:,}")


def _loopback() -> Check:
    try:
        with socket.create_server(("127.0.0.1", 0)) as server:
            socket.create_connection(server.getsockname(), timeout=5).close()
    except OSError as error:
        remedy = "bring the interface up, or allow it in the firewall or sandbox"
        return Check("failed", "loopback", f"127.0.0.1 can't be used ({error}); {remedy}")
    return Check("ok", "loopback", "127.0.0.1 takes connections")
