"""Tests on the real kind. They need a container engine, so they run only in `tox -e kind`.

Each module creates one cluster. CONTRIBUTING.md lists the environment variables that they read.
"""

import os
from dataclasses import dataclass

import pytest

from pytest_schedtest.files.shipped import SUITES
from pytest_schedtest.scenario.loading import load_scenarios


@dataclass(frozen=True)
class Machine:
    """What differs between the machines that run these tests."""

    engine: str = os.environ.get("KIND_EXPERIMENTAL_PROVIDER", "docker")
    node_image: str = os.environ.get("SCHEDTEST_NODE_IMAGE", "")
    base_image: str = os.environ.get("SCHEDTEST_BASE_IMAGE", "")
    scale: int = int(os.environ.get("SCHEDTEST_SLOWNESS", "1"))

    @property
    def kind_options(self):
        image = [f"--schedtest-kind-image={self.node_image}"] if self.node_image else []
        return ["--schedtest-cluster=kind", f"--schedtest-timeout-scale={self.scale}", *image]


@pytest.fixture(scope="session", autouse=True)
def machine():
    if os.environ.get("SCHEDTEST_KIND") != "1":
        pytest.skip("run `tox -e kind`")
    return Machine()


@pytest.fixture(scope="session")
def ids_of():
    """Returns the ids of the tests in some built-in scenario files, which are given as patterns."""

    def find(target, *patterns):
        paths = [path for name in patterns for path in sorted(SUITES.glob(f"{name}.sched.yaml"))]
        assert len(paths) >= len(patterns)
        return [
            f"schedtest/suites/{path.relative_to(SUITES)}::{one.id}[{f'{case.name}-{target}'.lstrip('-')}]"
            for path in paths
            for one in load_scenarios(path)
            for case in one.cases
        ]

    return find
