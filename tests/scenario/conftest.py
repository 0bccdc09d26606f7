"""Stands in for the checkouts that the built-in targets for other schedulers read their CRDs from."""

import shutil

import pytest

from pytest_schedtest.files.shipped import FIXTURES


@pytest.fixture
def vendor_checkouts(tmp_path, monkeypatch):
    for folder in ("config/crd/volcano/bases", "config/crd/jobflow/bases", "deployments/kai-scheduler/crds"):
        (tmp_path / folder).mkdir(parents=True)
        shutil.copy(FIXTURES / "manifests/pod-groups.yaml", tmp_path / folder)
    for variable in ("VOLCANO_SRC", "KAI_SRC"):
        monkeypatch.setenv(variable, str(tmp_path))
