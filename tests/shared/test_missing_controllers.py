"""On a cluster that lacks a controller, such as envtest's, the component is not blamed for its absence."""

import pytest

from pytest_schedtest.cluster.binaries import find_binaries
from pytest_schedtest.cluster.controller_checks import CHECKS
from pytest_schedtest.cluster.existing import ExistingCluster
from pytest_schedtest.cluster.local import LocalCluster
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.environment.controllers import (
    require_controllers,
    require_controllers_still_work,
)
from pytest_schedtest.harness.model.errors import HarnessError, UnsupportedError
from pytest_schedtest.harness.model.stopwatch import Stopwatch
from pytest_schedtest.harness.session.loop_thread import LoopThread

pytestmark = pytest.mark.xdist_group("missing-controllers")


@pytest.fixture(scope="module")
def run():
    loop = LoopThread()
    yield loop.run
    loop.close()


@pytest.fixture(scope="module")
def control_plane(run):
    cluster = LocalCluster(find_binaries(None, None))
    run(cluster.start())
    yield cluster
    run(cluster.stop())


@pytest.fixture(scope="module")
def site(run, control_plane):
    options = {"release": None, "bin_dir": None, "scale": 0.1, "say": print}
    cluster = ExistingCluster(control_plane.kubeconfig, control_plane.endpoint, **options)
    opened = run(ClusterContext.open(cluster, 1, Stopwatch()))
    yield opened
    run(opened.close())


def test_each_check_tells_presence_from_absence(run, control_plane, site, monkeypatch):
    """Controllers that stop after a scenario has begun make an error, and later scenarios unsupported."""
    names = list(CHECKS)
    run(control_plane.run_controllers(names))
    run(require_controllers(site, names))

    run(control_plane.run_controllers([]))
    monkeypatch.setattr(site, "scale", 0.1)
    with pytest.raises(HarnessError, match=f"its controller {', '.join(names)} has stopped working"):
        run(require_controllers_still_work(site, names))
    with pytest.raises(UnsupportedError, match="replicaset, which this cluster does not run"):
        run(require_controllers(site, ["replicaset"]))


def test_controller_without_a_check(run, site):
    with pytest.raises(UnsupportedError, match="can't tell whether this cluster runs that"):
        run(require_controllers(site, ["podgc"]))
