"""The base class of all kinds of cluster, and their errors."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from pytest_schedtest.cluster.ownership import OwnershipPolicy
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.versions import Version


class ClusterError(Exception):
    """The cluster failed, and the component under test is not to blame. The message has the log's end."""


class DownloadError(ClusterError):
    """The control plane's binaries could not be fetched."""


class MissingProgramError(ClusterError):
    """One of Kubernetes' programs is not among the binaries, and was not fetched."""


class Route(NamedTuple):
    """Holds the address on which the proxy listens for pods, and the address that the pods connect to."""

    listen: str
    dial: str


class PodHost(Protocol):
    """Represents a real node on which components can run as pods. Its methods raise ClusterError."""

    node: str

    async def route(self) -> Route: ...

    async def build(self, image: str, *, context: str, dockerfile: str, args: Mapping[str, str]) -> None: ...

    async def load(self, image: str) -> None: ...


class Cluster(ABC):
    """Starts and stops a control plane. `endpoint` and `version` are set once it has started."""

    endpoint: Endpoint
    """The API server, with an administrator's credential."""
    version: Version
    bin_dir: Path
    """The folder with Kubernetes' programs. It may be unset until `provide_binaries` has returned."""
    kubeconfig: Path
    """An administrator's kubeconfig that leads directly to the API server."""
    ownership: OwnershipPolicy | None = None
    """None on a local cluster, where every object belongs to the test run."""
    pod_host: PodHost | None = None
    on_fault: Callable[[], None] | None = None
    """Is called on the event loop as soon as a part of the running cluster fails."""

    @abstractmethod
    async def start(self) -> None:
        """Returns when the API server is ready for use, or raises ClusterError."""

    @abstractmethod
    async def stop(self) -> None:
        """Removes all that `start` made. It may be repeated, and may follow a failed or cancelled start."""

    @abstractmethod
    def fault(self) -> str:
        """Returns what has failed, with the end of its log. It is empty while the cluster is healthy."""

    def note_failure(self) -> str:
        """Is called when a scenario has not passed. Returns where more evidence will be, if anywhere."""
        return ""

    async def provide_binaries(self) -> None:  # noqa: B027
        """Fetches Kubernetes' programs of this release if `bin_dir` is unset. Raises ClusterError."""

    async def run_controllers(self, names: Sequence[str]) -> None:  # noqa: B027
        """Returns when these controllers run. The default suits a cluster that always runs all of them."""

    def _report_fault(self) -> None:
        if self.on_fault:
            self.on_fault()
