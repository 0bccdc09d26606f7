"""Fetches the binaries for a cluster that is already running, in a separate process.

The download reads the environment and writes to standard error, which a running test may have changed.
"""

import sys
from pathlib import Path

from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.cluster.binaries import find_matching
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.kube.process_state import environment
from pytest_schedtest.kube.versions import Version, format_version, parse_version
from pytest_schedtest.process.child import Child
from pytest_schedtest.process.scratch import scratch_folder


async def fetch_matching(version: Version) -> Path:
    """Returns a folder of binaries for the version, fetched by a child process. Raises ClusterError."""
    with scratch_folder("fetch") as folder:
        link = folder / "binaries"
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


def main(release: str, link: str) -> None:
    try:
        Path(link).symlink_to(find_matching(parse_version(release)))
    except (ClusterError, InputError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
