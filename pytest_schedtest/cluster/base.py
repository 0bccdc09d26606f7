"""The base class of all kinds of cluster, and their errors."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from pytest_schedtest.cluster.api_settings import ApiSettings
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.versions import Version

if TYPE_CHECKING:  # It loads the HTTP client, for which the start of the local cluster should not wait.
    from pytest_schedtest.cluster.ownership import OwnershipPolicy


class ClusterError(Exception):
    """The cluster failed, through no fault of the component. The message includes the end of the log."""


class DownloadError(ClusterError):
    """The control plane's binaries could not be fetched."""


class MissingProgramError(ClusterError):
    """A Kubernetes program, such as kube-scheduler, is not among the binaries and was not downloaded."""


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
    api_settings = ApiSettings()
    """The settings to start the API server with. Set this before `start`."""
    takes_api_settings = True
    """False for a cluster that someone else has started."""
    ownership: "OwnershipPolicy | None" = None
    """None on a local cluster, where every object belongs to the test run."""
    pod_host: PodHost | None = None
    defaults_file: Path | None = None
    """Where the default roles are saved. If it is set, they may be missing until `finish_starting`."""
    on_fault: Callable[[], None] | None = None
    """A callback that runs on the event loop as soon as a part of the running cluster fails."""

    @abstractmethod
    async def start(self) -> None:
        """Returns when the API server is ready for use, or raises ClusterError."""

    async def finish_starting(self) -> None:  # noqa: B027
        """Waits until the API server's own start-up makes no more writes. Raises ClusterError."""

    @abstractmethod
    async def stop(self) -> None:
        """Stops the cluster and removes its files. Safe to repeat, or after an unfinished `start`."""

    @abstractmethod
    def fault(self) -> str:
        """Returns a description of the cluster's failure with the end of the log, or "" if healthy."""

    def note_failure(self) -> str:
        """Records that a scenario did not pass. Returns where the cluster's logs will be saved, or ""."""
        return ""

    async def provide_binaries(self) -> None:  # noqa: B027
        """Downloads the binaries of the cluster's release if `bin_dir` is unset. Raises ClusterError."""

    async def run_controllers(self, names: Sequence[str]) -> None:  # noqa: B027
        """Waits until the named controllers run. The default, for clusters that run all, is a no-op."""

    def _report_fault(self) -> None:
        if self.on_fault:
            self.on_fault()
