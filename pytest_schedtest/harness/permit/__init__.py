"""The permit drivers. A new one needs a file here, a line below, and its name in the target's model."""

from collections.abc import Callable

from pytest_schedtest.harness.holding import Driver
from pytest_schedtest.harness.pacing import Pacer
from pytest_schedtest.harness.permit.annotation import AnnotationDriver
from pytest_schedtest.harness.permit.gang import GangDriver
from pytest_schedtest.harness.permit.volume import VolumeDriver
from pytest_schedtest.harness.run import Run

DRIVERS: dict[str, Callable[[Run, Pacer], Driver]] = {
    "annotation": lambda run, _: AnnotationDriver(run.site, run.writer),
    "gang": GangDriver,
    "volume": lambda run, _: VolumeDriver(run.site, run.writer),
}
