"""Downloads the control plane's binaries from conda-forge. They are static, and need no other packages."""

import hashlib
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from rattler import Client, Gateway, RepoDataRecord, Subdir, package_streaming
from rattler.exceptions import ParseSubdirError
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress

from pytest_schedtest.cluster.base import DownloadError
from pytest_schedtest.cluster.cache import PROGRAMS
from pytest_schedtest.kube.versions import Version, parse_version

CHANNEL = "conda-forge"
RETRIES = 3

_SERVER = "kubernetes-server"
_ETCD = "etcd"
_NEWEST_ETCD = (3, 7)
"""The newest minor release of etcd that is known to accept the local cluster's flags."""
_REQUEST_SECONDS = 1800
_FINAL_RELEASE = re.compile(r"[0-9]{1,4}\.[0-9]{1,4}\.[0-9]{1,4}")


async def read_catalogue(platform: str, cache: Path) -> dict[Version, tuple[RepoDataRecord, ...]]:
    """Returns the conda packages of etcd and kubernetes-server for each available Kubernetes release."""
    records = await find_packages([_SERVER, _ETCD], "Kubernetes releases", platform, cache)
    etcds = [record for record in records if record.name.normalized == _ETCD]
    if not etcds:
        return {}
    etcd = ([record for record in etcds if _version(record)[:2] <= _NEWEST_ETCD] or etcds)[-1]
    return {_version(record): (etcd, record) for record in records if record.name.normalized == _SERVER}


async def find_packages(names: Sequence[str], what: str, platform: str, cache: Path) -> list[RepoDataRecord]:
    """Returns the conda packages with these names, oldest first, without pre-releases."""
    try:
        subdir = Subdir(platform)
    except ParseSubdirError:
        return []
    _say(f"looking for {what} on {CHANNEL}")
    with _as_download_error():
        gateway = Gateway(cache, client=_client())
        found = await gateway.query([CHANNEL], [subdir], names, recursive=False)
    records = (
        record for source in found for record in source if _FINAL_RELEASE.fullmatch(str(record.version))
    )
    return sorted(records, key=lambda record: (_version(record), record.build_number, record.file_name))


async def fetch_programs(
    packages: Sequence[RepoDataRecord], workspace: Path, programs: Sequence[str] = PROGRAMS
) -> Path:
    """Downloads, verifies and unpacks packages. Returns a folder in `workspace` with only the programs."""
    binaries = workspace / "bin"
    binaries.mkdir()
    for package in packages:
        archive = workspace / Path(package.file_name).name
        await _download(package, archive)
        unpacked = workspace / package.name.normalized
        with _as_download_error():
            package_streaming.extract(archive, unpacked)
        archive.unlink()
        for name in programs:
            if (unpacked / "bin" / name).is_file():
                (unpacked / "bin" / name).rename(binaries / name).chmod(0o755)
    if missing := [name for name in programs if not (binaries / name).exists()]:
        raise DownloadError(f"its packages lack {', '.join(missing)}")
    return binaries


async def _download(package: RepoDataRecord, archive: Path) -> None:
    if not package.sha256:
        raise DownloadError(f"the channel gives no checksum for {package.file_name}")
    with archive.open("wb") as file, _progress(package) as advance:
        writer = _ChecksumWriter(file, advance)
        try:
            with _as_download_error():
                await package_streaming.download_to_writer(_client(), package.url, writer)
        except DownloadError as error:
            raise writer.error or error from None
    if writer.digest.digest() != package.sha256:
        raise DownloadError(f"{package.file_name} arrived damaged: its SHA-256 is not the one that is listed")


class _ChecksumWriter:
    """Writes a download to a file, computes its checksum, and reports progress."""

    def __init__(self, file: BinaryIO, advance: Callable[[int], None]) -> None:
        self.digest = hashlib.sha256()
        self.error: OSError | None = None
        """The error from writing the file. rattler would report a full disk as a failed download."""
        self._file = file
        self._advance = advance

    def write(self, chunk: bytes) -> int:
        try:
            self._file.write(chunk)
        except OSError as error:
            self.error = error
            raise
        self.digest.update(chunk)
        self._advance(len(chunk))
        return len(chunk)


@contextmanager
def _progress(package: RepoDataRecord) -> Iterator[Callable[[int], None]]:
    label = f"downloading {package.name.normalized} {package.version}"
    console = Console(stderr=True)
    if not console.is_interactive:
        _say(f"{label} ({(package.size or 0) / 1e6:.0f} MB)")
        yield lambda _: None
        return
    columns = ("schedtest: {task.description}", BarColumn(14), DownloadColumn())  # Fits in 80 columns.
    with Progress(*columns, console=console, redirect_stdout=False, redirect_stderr=False) as bar:
        task = bar.add_task(label, total=package.size)
        yield lambda count: bar.advance(task, count)


@contextmanager
def _as_download_error() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001  # rattler's errors have no base class of their own.
        raise DownloadError(" ".join(str(error).split()) or type(error).__name__) from None


def _client() -> Client:
    return Client.default_client(max_retries=RETRIES, timeout=_REQUEST_SECONDS)


def _version(record: RepoDataRecord) -> Version:
    return parse_version(str(record.version))


def _say(text: str) -> None:
    sys.stderr.write(f"schedtest: {text}\n")
    sys.stderr.flush()
