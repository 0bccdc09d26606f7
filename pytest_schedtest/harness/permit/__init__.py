"""Permit drivers: each holds a pod after its node is reserved, and allows or rejects it once."""

from collections.abc import Callable
from typing import Protocol

from pytest_schedtest.harness.permit.annotation import AnnotationDriver
from pytest_schedtest.harness.permit.volume import VolumeDriver
from pytest_schedtest.harness.site import Site
from pytest_schedtest.harness.writer import Writer
from pytest_schedtest.kube.objects import Obj


class Driver(Protocol):
    """One serves one scenario."""

    where: str
    """Where in the scheduler a pod waits, for findings."""

    async def prepare(self, pod: Obj) -> Obj:
        """Make what the hold needs, and return the pod's manifest changed so that it will be held."""

    def is_held(self, pod: Obj) -> bool: ...

    async def answer(self, pod: Obj, *, allow: bool) -> None: ...

    def scheduler_stopped(self) -> None:
        """Whatever the dead process held, it holds no longer."""


DRIVERS: dict[str, Callable[[Site, Writer], Driver]] = {
    "annotation": AnnotationDriver,
    "volume": VolumeDriver,
}
