"""Stands in for the checkouts that the built-in targets for other schedulers read their CRDs from."""

import json
import shutil

import pytest

from pytest_schedtest.files.shipped import FIXTURES

KUEUE_PLURALS = ("clusterqueues", "cohorts", "localqueues", "multikueueclusters", "workloads")


@pytest.fixture
def vendor_checkouts(tmp_path, monkeypatch):
    for folder in ("config/crd/volcano/bases", "config/crd/jobflow/bases", "deployments/kai-scheduler/crds"):
        (tmp_path / folder).mkdir(parents=True)
        shutil.copy(FIXTURES / "crds/pod-groups.yaml", tmp_path / folder)
    definitions = [
        {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": name},
        }
        for name in (f"{plural}.kueue.x-k8s.io" for plural in KUEUE_PLURALS)
    ]
    for file in ("crd/bases/all.yaml", "webhook/manifests.yaml"):
        path = tmp_path / "config/components" / file
        path.parent.mkdir(parents=True)
        path.write_text("\n---\n".join(map(json.dumps, definitions)))
    for variable in ("VOLCANO_SRC", "KAI_SRC", "KUEUE_SRC"):
        monkeypatch.setenv(variable, str(tmp_path))
