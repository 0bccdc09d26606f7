"""The interface of a permit driver."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.harness.state.waiter import Waiter
from pytest_schedtest.harness.sync.synchronizer import Synchronizer
from pytest_schedtest.kube.objects import Obj


@dataclass(eq=False)
class PermitDriver(ABC):
    """Holds a pod after its node is reserved, then allows or rejects it. Each scenario gets a new driver."""

    location: ClassVar[str]
    """Where in the scheduler the pod waits. Findings show it."""

    cluster: ClusterContext
    state: ScenarioState
    waiter: Waiter
    sync: Synchronizer

    @abstractmethod
    async def prepare(self, pod: Obj) -> Obj:
        """Creates what the hold needs. Returns the pod's manifest, changed so that the pod will be held."""

    @abstractmethod
    def is_held(self, pod: Obj) -> bool: ...

    @abstractmethod
    async def answer(self, pod: Obj, *, allow: bool) -> None: ...

    async def prepare_node(self, name: str) -> None:  # noqa: B027
        """Creates what a held pod needs on a node. It is called just before a step creates the node."""

    async def confirm_holds(self, pods: list[Obj]) -> None:  # noqa: B027
        """Finds out whether these pods are held, before a step checks that, if no object shows a hold."""

    def check(self) -> None:  # noqa: B027
        """Raises HarnessError if the driver can no longer keep a pod held."""

    def note_scheduler_stopped(self) -> None:  # noqa: B027
        """Forgets the holds that ended with the scheduler's process."""
