"""Finds the control plane's binaries: in a folder that the user names, in the cache, or by download."""

import asyncio
import subprocess
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from pytest_schedtest.cluster.base import DownloadError, MissingProgramError
from pytest_schedtest.cluster.cache import PROGRAMS, BinaryCache, is_program
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.kube.versions import Version, format_version, is_release, parse_version

DEFAULT_RELEASE = "1.34.3"
OLDEST_RELEASE = (1, 29)
NEWEST_RELEASE = (1, 37)
"""The newest minor release that the flags, scenarios and known issues were written for."""
TESTED_PLATFORM = "linux-64"

_BIN_DIR_REMEDY = "name a folder that holds etcd and kube-apiserver with --schedtest-bin-dir=DIR"


def find_binaries(release: str | None, bin_dir: Path | None) -> Path:
    """Returns the folder with etcd and kube-apiserver. May download, so call outside an event loop."""
    if bin_dir is not None:
        return _check_folder(bin_dir.absolute(), _parse(release) if release else None)
    wanted = _parse(release or DEFAULT_RELEASE)
    cache = BinaryCache()
    if cached := _newest(wanted, cache.releases()):
        return cache.path(cached)
    try:
        with cache.workspace() as workspace:
            if cached := _newest(wanted, cache.releases()):  # Fetched while we waited for the lock.
                return cache.path(cached)
            return asyncio.run(_fetch(wanted, cache, workspace))
    except DownloadError as error:
        cached_now = f"use a cached release ({_list(cache.releases())}), " if cache.releases() else ""
        raise DownloadError(
            f"can't download Kubernetes {format_version(wanted)}: {error}\n"
            f"Check the network and HTTPS_PROXY and try again, {cached_now}or {_BIN_DIR_REMEDY}."
        ) from None
    except OSError as error:
        raise DownloadError(
            f"can't write to the cache {cache.root} ({error.strerror or error}); "
            f"set SCHEDTEST_CACHE_DIR to a writable folder with 1 GB free, or {_BIN_DIR_REMEDY}"
        ) from None


def find_matching(version: Version) -> Path:
    """Returns a folder of binaries that suit an API server's version. Raises InputError and DownloadError.

    Few patch releases can be downloaded, and the skew policy allows any patch of the same minor release. The
    order is: the exact patch cached, another patch cached, the exact patch downloaded, the newest patch.
    """
    exact, minor = format_version(version), format_version(version[:2])
    if is_cached(exact) or not is_cached(minor):
        with suppress(InputError):
            return find_binaries(exact, None)
    return find_binaries(minor, None)


def is_cached(release: str | None) -> bool:
    return _newest(_parse(release or DEFAULT_RELEASE), BinaryCache().releases()) is not None


def find_kind() -> Path:
    """Returns the path of kind in the cache, downloading it if needed. Call outside an event loop."""
    cache = BinaryCache()
    program = cache.root / cache.platform / "kind"
    try:
        if not is_program(program):
            with cache.workspace() as workspace:
                if not is_program(program):
                    asyncio.run(_fetch_kind(cache, workspace)).rename(program)
    except (DownloadError, OSError) as error:
        raise DownloadError(f"kind is not on PATH, and can't be downloaded: {error}; install it") from None
    return program


async def _fetch_kind(cache: BinaryCache, workspace: Path) -> Path:
    from pytest_schedtest.cluster import download  # noqa: PLC0415

    packages = await download.find_packages(
        ["kubernetes-kind"], "kind", cache.platform, cache.root / "repodata"
    )
    return await download.fetch_programs(packages[-1:], workspace, ["kind"]) / "kind"


async def _fetch(wanted: Version, cache: BinaryCache, workspace: Path) -> Path:
    from pytest_schedtest.cluster import download  # noqa: PLC0415  # Slow to import, and seldom needed.

    catalogue = await download.read_catalogue(cache.platform, cache.root / "repodata")
    releases = [release for release in catalogue if release >= OLDEST_RELEASE]
    if not releases:
        raise InputError(
            f"there are no Kubernetes binaries to download for {cache.platform}; "
            f"use {TESTED_PLATFORM} (a container will do), or {_BIN_DIR_REMEDY}"
        )
    release = _newest(wanted, releases)
    if release is None:
        raise InputError(
            f"Kubernetes {format_version(wanted)} is not available for {cache.platform}; "
            f"choose from {_list({*releases, *cache.releases()})}, or {_BIN_DIR_REMEDY}"
        )
    binaries = await download.fetch_programs(catalogue[release], workspace)
    if not is_program(binaries / "etcd"):
        raise PermissionError("programs can't be run from there")
    return cache.publish(release, binaries)


def lack_of(program: str, bin_dir: Path) -> str:
    """Returns the reason why a test that needs the program can't run, or "" if the program is there."""
    return "" if is_program(bin_dir / program) else f"it needs {program}, which is not among the binaries"


def require_programs(command: Sequence[str], bin_dir: Path) -> None:
    """Raises MissingProgramError if a component's command names a control plane program that is absent."""
    for program in PROGRAMS:
        if f"${{bin}}/{program}" in command and (lack := lack_of(program, bin_dir)):
            raise MissingProgramError(lack)


def _parse(release: str) -> Version:
    try:
        return parse_version(release.strip())
    except ValueError as error:
        tested = f"{format_version(OLDEST_RELEASE)} to {format_version(NEWEST_RELEASE)}"
        raise InputError(f"{error}; releases from {tested} can be used") from None


def _newest(wanted: Version, releases: Iterable[Version]) -> Version | None:
    return max((release for release in releases if is_release(release, wanted)), default=None)


def _list(releases: Iterable[Version]) -> str:
    return ", ".join(map(format_version, sorted(releases)))


def _check_folder(folder: Path, wanted: Version | None) -> Path:
    remedy = "or leave --schedtest-bin-dir unset to have the binaries downloaded"
    for program in (folder / "etcd", folder / "kube-apiserver"):
        if not is_program(program):
            raise InputError(
                f"{program} is missing or not executable; put it there and `chmod +x` it, {remedy}"
            )
    if wanted:
        actual = release_of(folder / "kube-apiserver")
        if not is_release(actual, wanted):
            raise InputError(
                f"{folder} holds Kubernetes {format_version(actual)}, not {format_version(wanted)}; "
                f"drop --schedtest-k8s, {remedy}"
            )
    return folder


def release_of(program: Path) -> Version:
    try:
        done = subprocess.run(
            [program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=60
        )
        return parse_version(done.stdout.decode().strip().rpartition(" ")[2])
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        raise InputError(f"can't tell the release of {program} ({error}); replace it") from None
