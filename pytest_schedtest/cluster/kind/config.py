"""Builds kind's configuration."""

from pathlib import Path

from pytest_schedtest.cluster.api_settings import ApiSettings
from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.located import place_of
from pytest_schedtest.files.reader import read_documents
from pytest_schedtest.kube.objects import Obj, merge_patch

_BASE = {
    "kind": "Cluster",
    "apiVersion": "kind.x-k8s.io/v1alpha4",
    "networking": {"apiServerAddress": "127.0.0.1"},
}


def read_config(path: Path | None) -> Obj:
    """Returns the default kind config merged with the user's, minus `name`, to protect other clusters."""
    if path is None:
        return _BASE
    documents = read_documents(path)
    if len(documents) != 1 or documents[0].get("kind", "Cluster") != "Cluster":
        place = place_of(documents[-1], "kind") if documents else Place(path, 1)
        raise InputError("a kind configuration is one document, with 'kind: Cluster'", place)
    return merge_patch(_BASE, {**documents[0], "name": None})  # type: ignore[no-any-return]


def with_api_settings(config: Obj, settings: ApiSettings) -> Obj:
    """Returns a kind config with more feature gates and API versions. kind takes the latter as text."""
    versions = {name: str(is_on).lower() for name, is_on in settings.runtime_config.items()}
    keys = {"featureGates": dict(settings.feature_gates), "runtimeConfig": versions}
    merged: Obj = merge_patch(config, {key: values for key, values in keys.items() if values})
    return merged


def names_images(config: Obj) -> bool:
    return any(isinstance(node, dict) and node.get("image") for node in config.get("nodes") or ())
