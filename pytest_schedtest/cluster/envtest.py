"""Uses the binaries in $KUBEBUILDER_ASSETS, where envtest keeps only etcd, kube-apiserver and kubectl."""

import os
from pathlib import Path
from typing import NamedTuple

from pytest_schedtest.cluster.base import DownloadError
from pytest_schedtest.cluster.binaries import (
    NEWEST_RELEASE,
    OLDEST_RELEASE,
    find_binaries,
    find_matching,
    release_of,
)
from pytest_schedtest.cluster.cache import PROGRAMS, is_program
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.kube.process_state import environment
from pytest_schedtest.kube.versions import Version, format_version, is_release, parse_version
from pytest_schedtest.process.scratch import make_scratch

VARIABLE = "KUBEBUILDER_ASSETS"


class Binaries(NamedTuple):
    """A folder of control plane binaries, and an optional `note` to the user about their origin."""

    folder: Path
    note: str = ""


def assets_folder() -> Path | None:
    """Returns the folder that $KUBEBUILDER_ASSETS names, or None if the variable is unset or empty."""
    named = environment().get(VARIABLE, "").strip()
    return Path(os.path.expanduser(named)).absolute() if named else None  # noqa: PTH111 - never raises


def missing_programs(folder: Path) -> list[str]:
    return [name for name in PROGRAMS if not is_program(folder / name)]


def choose_binaries(release: str | None, bin_dir: Path | None, assets: Path | None) -> Binaries:
    """Returns the binaries for a local cluster. The options take precedence over envtest's `assets` folder.

    Never writes to `assets`. May download, so call outside an event loop. Raises InputError or DownloadError.
    """
    if bin_dir or not assets:
        return Binaries(find_binaries(release, bin_dir), _note_if_newer(release))
    try:
        version = usable_release(assets, release)
    except InputError as error:
        folder = find_binaries(release, None)
        return Binaries(folder, f"{VARIABLE} is ignored, and Kubernetes {folder.name} is used: {error}")
    return _complete(assets, version)


def usable_release(assets: Path, release: str | None) -> Version:
    """Returns the release of the folder's API server. Raises InputError if the folder can't be used."""
    if not is_program(assets / "kube-apiserver"):
        raise InputError(f"there is no kube-apiserver in {assets}")
    version = release_of(assets / "kube-apiserver")
    if release and not is_release(version, parse_version(release)):
        raise InputError(f"{assets} holds {format_version(version)}, not {release}")
    if version < OLDEST_RELEASE:
        raise InputError(
            f"{assets} holds {format_version(version)}, which is older than {format_version(OLDEST_RELEASE)}"
        )
    return version


def _note_if_newer(release: str | None) -> str:
    if not release or parse_version(release.strip())[:2] <= NEWEST_RELEASE:
        return ""
    return f"Kubernetes {release} is tried, although the newest known is {format_version(NEWEST_RELEASE)}"


def _complete(assets: Path, version: Version) -> Binaries:
    missing = missing_programs(assets)
    if not missing:
        return Binaries(assets)
    names, minor = " and ".join(missing), format_version(version[:2])
    try:
        fetched = find_matching(version)
    except (DownloadError, InputError) as error:
        cause = str(error).partition("\n")[0]
        problem = f"{VARIABLE} lacks {names}, and none of {minor} can be had ({cause})"
        remedy = f"Put what is missing in {assets}, or unset {VARIABLE}."
        if "etcd" in missing:
            raise DownloadError(f"{problem}. {remedy}") from None
        return Binaries(assets, f"{problem}. Tests that need them can't run. {remedy}")
    folder = make_scratch("bin")  # It lasts until this process ends.
    for program in assets.iterdir():
        if is_program(program):
            (folder / program.name).symlink_to(program)
    for name in missing:
        (folder / name).symlink_to(fetched / name)
    return Binaries(
        folder, f"using Kubernetes {format_version(version)} from {VARIABLE}, with {names} of {fetched.name}"
    )
