"""From the options to a cluster."""

from collections.abc import Callable
from dataclasses import fields

import pytest

from pytest_schedtest.cluster.base import Cluster
from pytest_schedtest.cluster.choice import Choice, prepare_cluster
from pytest_schedtest.plugin.settings import Settings


def prepare(settings: Settings, config: pytest.Config) -> Callable[[], Cluster]:
    """May download, so call it where output isn't captured. Raises InputError and ClusterError."""
    choice = Choice(**{field.name: getattr(settings, field.name) for field in fields(Choice)})
    is_first = getattr(config, "workerinput", {}).get("workerid", "gw0") == "gw0"
    return prepare_cluster(choice, config.invocation_params.dir, quiet=not is_first)
