"""Permit drivers: the ways to make a scheduler hold a pod after it has reserved a node for it.

A new driver needs a subclass of `PermitDriver`, an entry below, and its name in `PermitSpec`.
"""

from pytest_schedtest.harness.permit.annotation import AnnotationDriver
from pytest_schedtest.harness.permit.base import PermitDriver
from pytest_schedtest.harness.permit.gang import GangDriver
from pytest_schedtest.harness.permit.volume import VolumeDriver

DRIVERS: dict[str, type[PermitDriver]] = {
    "annotation": AnnotationDriver,
    "gang": GangDriver,
    "volume": VolumeDriver,
}
