"""What every kind of cluster offers."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.versions import Version

if TYPE_CHECKING:
    from pytest_schedtest.cluster.shared.ownership import OwnershipPolicy


class ClusterError(Exception):
    """The cluster broke, through no fault of the component under test. The message has the log's tail."""


class DownloadError(ClusterError):
    """The control plane's binaries could not be fetched."""


class MissingProgramError(ClusterError):
    """One of Kubernetes' programs is not among the binaries, and was not fetched."""


class Route(NamedTuple):
    """The address on which to listen for pods, and the one by which they reach it."""

    listen: str
    dial: str


class PodHost(Protocol):
    """A real node that components can run on. Its methods raise ClusterError."""

    node: str

    async def route(self) -> Route: ...

    async def build(self, image: str, *, context: str, dockerfile: str, args: Mapping[str, str]) -> None: ...

    async def load(self, image: str) -> None: ...


class Cluster(Protocol):
    """A control plane. `endpoint` and `version` are set once it has started."""

    endpoint: Endpoint
    """The API server, with an administrator's credential."""
    version: Version
    bin_dir: Path
    """Set by `provide_binaries`, if not before."""
    kubeconfig: Path
    """An administrator's, straight to the API server."""
    ownership: "OwnershipPolicy | None"
    """None where the control plane is bare, and all that is on it is the run's."""
    pod_host: PodHost | None
    on_fault: Callable[[], None] | None
    """Called on the event loop as soon as a part of the running cluster dies unasked."""

    async def start(self) -> None:
        """Return when the API server is ready for use, or raise ClusterError."""

    async def stop(self) -> None:
        """Leave nothing behind. Safe to repeat, and after a start that failed or was cancelled."""

    def fault(self) -> str:
        """Empty while the cluster is healthy; otherwise what died, with the tail of its log."""

    def note_failure(self) -> str:
        """A scenario has not passed. Says where more evidence will be, if anywhere."""

    async def provide_binaries(self) -> None:
        """Kubernetes' programs of this release, for a target that runs one. Raises ClusterError."""

    async def run_controllers(self, names: Sequence[str]) -> None:
        """Return when these loops of kube-controller-manager are working. A bare one runs no others."""
