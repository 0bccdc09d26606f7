"""What a permit driver is."""

from abc import ABC, abstractmethod

from pytest_schedtest.kube.objects import Obj


class Driver(ABC):
    """Holds a pod after its node is reserved, and allows or rejects it once. One serves one scenario."""

    where: str
    """Where in the scheduler a pod waits, for findings."""

    @abstractmethod
    async def prepare(self, pod: Obj) -> Obj:
        """Make what the hold needs, and return the pod's manifest changed so that it will be held."""

    async def prove(self, pods: list[Obj]) -> None:  # noqa: B027
        """These are about to be awaited as held. It is for a driver whose holds leave no mark."""

    @abstractmethod
    def is_held(self, pod: Obj) -> bool: ...

    def check(self) -> None:  # noqa: B027
        """Raise if it can no longer keep a hold."""

    @abstractmethod
    async def answer(self, pod: Obj, *, allow: bool) -> None: ...

    @abstractmethod
    def scheduler_stopped(self) -> None:
        """Whatever the dead process held, it holds no longer."""
