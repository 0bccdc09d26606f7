"""From the options to a cluster."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path

from pytest_schedtest.cluster.base import Cluster
from pytest_schedtest.cluster.choice import Choice, prepare_cluster
from pytest_schedtest.plugin.settings import Settings


def prepare(settings: Settings, folder: Path) -> Callable[[], Cluster]:
    """May download, so call it where output isn't captured. Raises InputError and ClusterError."""
    choice = Choice(**{field.name: getattr(settings, field.name) for field in fields(Choice)})
    return prepare_cluster(choice, folder)
