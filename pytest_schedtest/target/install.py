"""Reads the manifests of a target's `install`, patches them, and replaces the variables in them."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.files.foreign_variables import escape_foreign
from pytest_schedtest.files.located import Map, overlay, place_of
from pytest_schedtest.files.manifests import read_manifests
from pytest_schedtest.files.variables import Lookup, look_up, substitute
from pytest_schedtest.kube.process_state import environment
from pytest_schedtest.target.model import Target

_PLAIN = ("schedulerName", "k8s", "canaryNamespace")
_WITH_NAME = ("param", "port", "env")
_SIMILAR = 0.85


def read_target_manifests(target: Target, shared: Lookup, written: Any = None) -> list[Map]:
    """Returns the manifests of `install`, in order and patched. `written` is the file's data, for lines."""

    def read(key: str, paths: list[str]) -> list[Map]:
        found: list[Map] = []
        for index, path in enumerate(paths):
            found += read_manifests(Path(path), place_of(written, key, index), keep_nulls=key == "patches")
        return _with_variables(found, target.params, shared)

    manifests = read("install", target.install)
    for patch in read("patches", target.patches):
        indexes = [index for index, one in enumerate(manifests) if _identity(one) == _identity(patch)]
        if not indexes:
            kind, _, name = _identity(patch)
            problem = f"'install' has no {kind} named {name!r} for this patch; correct the name, or remove it"
            raise InputError(problem, place_of(patch))
        for index in indexes:
            manifests[index] = overlay(manifests[index], patch)
    return manifests


def _identity(manifest: Map) -> tuple[str, Any, Any]:
    return manifest["kind"], manifest["metadata"].get("namespace"), manifest["metadata"].get("name")


def _with_variables(manifests: list[Map], params: Mapping[str, Any], shared: Lookup) -> list[Map]:
    """Replaces the variables in manifests. `shared` gives the values that depend on the cluster."""

    def lookup(name: str) -> Any:
        root, dot, rest = name.partition(".")
        if name in _PLAIN or (root == "port" and rest):
            return shared(name)
        if root == "param" and dot:
            return substitute(look_up(name, {"param": params}), lookup)
        if root == "env" and dot:
            if rest not in environment():
                raise InputError(f"the environment variable {rest} is not set; export it")
            return environment()[rest]
        if dot or difflib.get_close_matches(name, _PLAIN, cutoff=_SIMILAR):
            return look_up(name, dict.fromkeys((*_PLAIN, *_WITH_NAME)))  # This raises, with a suggestion.
        return f"${{{name}}}"  # A shell's variable, such as ${port}.

    known = (*_PLAIN, *_WITH_NAME)
    return [substitute(escape_foreign(manifest, known, in_file=True), lookup) for manifest in manifests]
