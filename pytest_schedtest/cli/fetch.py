"""`schedtest fetch`: fills the cache, for a machine or a CI job with no network."""

from contextlib import suppress
from pathlib import Path

from pytest_schedtest.cli.console import ERROR, Parser, complain, say
from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.cluster.binaries import DEFAULT_RELEASE, find_binaries, find_kind, find_matching
from pytest_schedtest.cluster.envtest import assets_folder, usable_release
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.kube.versions import parse_version

_DESCRIPTION = """\
Download etcd and Kubernetes' programs into the cache, and print each release's
folder. What is there already is not fetched again, and needs no network."""
_EPILOG = """\
With no VERSION, KUBEBUILDER_ASSETS decides the release if it is set.
SCHEDTEST_CACHE_DIR moves the cache. Allow 1 GB for each release.

exit status: 0 all is cached; 3 a download failed; 4 a bad option or no such release"""


def main(argv: list[str]) -> int:
    parser = Parser("fetch", _DESCRIPTION, _EPILOG)
    parser.add_argument(
        "releases", nargs="*", metavar="VERSION", help=f"like 1.32 or 1.32.2 (default: {DEFAULT_RELEASE})"
    )
    parser.add_option("k8s", action="append", metavar="VERSION", help="the same as VERSION; repeatable")
    parser.add_argument("--kind", action="store_true", help="also the program kind, though not its images")
    options = parser.parse_intermixed_args(argv)
    named = [*options.releases, *(options.k8s or ())]
    releases = list(dict.fromkeys(release.strip() for entry in named for release in entry.split(",")))
    for release in releases:
        try:
            parse_version(release)
        except ValueError as error:
            raise InputError(str(error)) from None
    try:
        if not releases:
            say(str(_find_default()))
        for release in releases:
            say(str(find_binaries(release, None)))
        if options.kind:
            say(str(find_kind()))
    except ClusterError as error:
        complain(f"schedtest fetch: {error}")
        return ERROR
    return 0


def _find_default() -> Path:
    """Finds or fetches the release that a run with no options would use."""
    version = None
    if assets := assets_folder():
        with suppress(InputError):  # A run would ignore the folder too.
            version = usable_release(assets, None)
    return find_matching(version) if version else find_binaries(None, None)
