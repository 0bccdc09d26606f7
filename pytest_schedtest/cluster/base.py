"""What every kind of cluster offers."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from pytest_schedtest.kube.client import Endpoint
from pytest_schedtest.kube.versions import Version


class ClusterError(Exception):
    """The cluster broke, through no fault of the component under test. The message has the log's tail."""


class DownloadError(ClusterError):
    """The control plane's binaries could not be fetched."""


class Cluster(Protocol):
    """A control plane. `endpoint` and `version` are set once it has started."""

    endpoint: Endpoint
    """The API server, with an administrator's credential."""
    version: Version
    bin_dir: Path
    on_fault: Callable[[], None] | None
    """Called on the event loop as soon as a part of the running cluster dies unasked."""

    async def start(self) -> None:
        """Return when the API server is ready for use, or raise ClusterError."""

    async def stop(self) -> None:
        """Leave nothing behind. Safe to repeat, and after a start that failed or was cancelled."""

    def fault(self) -> str:
        """Empty while the cluster is healthy; otherwise what died, with the tail of its log."""

    async def run_controllers(self, names: Sequence[str]) -> None:
        """Run just these loops of kube-controller-manager, and return when they are working."""
