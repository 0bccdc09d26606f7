"""Fetching the binaries for a cluster that is already running, in a process of its own.

The download reads the environment and writes to standard error, and by now both belong to a test.
"""

import sys
from pathlib import Path

from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.cluster.binaries import find_matching
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.kube.process_state import environment
from pytest_schedtest.kube.versions import Version, format_version, parse_version
from pytest_schedtest.process.child import Child
from pytest_schedtest.process.scratch import make_scratch, remove_scratch


async def fetch_matching(version: Version) -> Path:
    """Like `find_matching`, but it raises ClusterError."""
    folder = make_scratch("fetch")
    link = folder / "binaries"
    try:
        argv = [sys.executable, "-m", __name__, format_version(version), str(link)]
        child = await Child.spawn(argv, env=environment(), log=folder / "log")
        try:
            status = await child.wait()
        finally:
            await child.kill()
        if status:
            summary = f"there are no binaries for Kubernetes {format_version(version)}"
            raise ClusterError("\n".join([summary, *child.log.tail()]))
        return link.readlink()
    finally:
        remove_scratch(folder)


def main(release: str, link: str) -> None:
    try:
        Path(link).symlink_to(find_matching(parse_version(release)))
    except (ClusterError, InputError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
