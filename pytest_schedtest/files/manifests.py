"""Reads files of ordinary Kubernetes manifests."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from pytest_schedtest.files.dumps import forget_old_cluster, owners_first
from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.kubectl import parse_as_kubectl
from pytest_schedtest.files.located import Map, Seq, place_of
from pytest_schedtest.files.reader import MAX_MANIFEST_BYTES, read_text
from pytest_schedtest.files.scalars import check_quantity
from pytest_schedtest.files.variables import Unknown
from pytest_schedtest.kube.objects import dig

_SUFFIXES = (".yaml", ".yml", ".json")
_QUANTITY_MAPS = frozenset({"requests", "limits", "overhead", "podFixed", "capacity", "allocatable"})
_KINDS_WITH_QUANTITIES = frozenset(
    {"Pod", "Node", "PersistentVolume", "PersistentVolumeClaim", "RuntimeClass"}
)


def read_manifests(path: Path, place: Place | None, *, keep_nulls: bool = False) -> list[Map]:
    """Returns the manifests in a file, or in a folder's files by name. Errors about `path` cite `place`."""
    try:
        files = [path]
        if path.is_dir():
            files = sorted(file for file in path.iterdir() if file.suffix in _SUFFIXES and not file.is_dir())
        stamps = {file: (file.stat().st_mtime_ns, file.stat().st_size) for file in files}
    except (FileNotFoundError, ValueError):
        problem = f"{path} does not exist; paths are relative to the file that names them"
        raise InputError(problem, place) from None
    except OSError as error:
        raise InputError(f"can't read {path} ({error.strerror}); check the path", place) from None
    manifests: list[Map] = []
    for file, stamp in stamps.items():
        for document in _parse(file, stamp):
            manifests += objects_in(_copy(document, keep_nulls=keep_nulls))
    if not manifests:
        raise InputError(f"{path} holds no manifests; add one, or remove this entry", place)
    for manifest in manifests:
        check_manifest(manifest, place)
        forget_old_cluster(manifest)
    return owners_first(manifests)


def objects_in(document: Any) -> list[Any]:
    """Returns the items of a `List`, a `PodList` or the like, however nested, or else the document itself."""
    if not isinstance(document, dict):
        return [document]
    kind, items = str(document.get("kind")), document.get("items")
    is_empty_list = kind.endswith("List") and items is None and not dig(document, "metadata", "name")
    if not isinstance(items, list) and not is_empty_list:
        return [document]
    for item in items or ():
        if isinstance(item, dict) and kind != "List" and kind.endswith("List"):
            # The API server leaves these two out of the items of a typed list.
            item.setdefault("kind", kind.removesuffix("List"))
            item.setdefault("apiVersion", document.get("apiVersion"))
    return [obj for item in items or () for obj in objects_in(item)]


@lru_cache(maxsize=64)
def _parse(file: Path, _stamp: tuple[int, int]) -> list[Map]:
    """Parses a manifest file. Cached, because a file is read again for each case and each `count`."""
    return parse_as_kubectl(read_text(file, MAX_MANIFEST_BYTES), file)


def _copy(value: Any, *, keep_nulls: bool) -> Any:
    """Returns a deep copy. Like kubectl, it leaves out keys that have no value, unless they are kept."""
    if isinstance(value, dict):
        mapping = Map(place_of(value))
        for key, member in value.items():
            if keep_nulls or member is not None:
                mapping.put(key, _copy(member, keep_nulls=keep_nulls), place_of(value, key))
        return mapping
    if isinstance(value, list):
        items = Seq(place_of(value))
        for index, item in enumerate(value):
            items.put(_copy(item, keep_nulls=keep_nulls), place_of(value, index))
        return items
    return value


def check_manifest(manifest: Any, place: Place | None) -> None:
    """Raises InputError for the mistakes that can be found without an API server."""
    place = place_of(manifest) or place
    if not isinstance(manifest, dict):
        raise InputError("a manifest must be a mapping with apiVersion, kind and metadata", place)
    for key in ("apiVersion", "kind"):
        if not isinstance(manifest.get(key), str):
            raise InputError(f"the manifest has no {key!r}; add it", place)
    metadata = manifest.get("metadata")
    name = metadata.get("name", metadata.get("generateName")) if isinstance(metadata, dict) else None
    if not isinstance(name, str):
        raise InputError("the manifest has no 'metadata.name'; add it, as text", place)
    if manifest["kind"] in _KINDS_WITH_QUANTITIES:
        check_quantities(manifest)


def check_quantities(part: Any) -> None:
    """Raises InputError for an invalid or negative quantity anywhere in a part of a pod, node or volume."""
    if isinstance(part, list):
        for item in part:
            check_quantities(item)
    elif isinstance(part, dict):
        for key, value in part.items():
            if key in _QUANTITY_MAPS and isinstance(value, dict):
                _check_each(value)
            check_quantities(value)


def _check_each(quantities: dict[str, Any]) -> None:
    for name, value in quantities.items():
        try:
            if not isinstance(value, dict | Unknown | None):
                check_quantity(value)
        except ValueError as error:
            raise InputError(f"{name}: {error}", place_of(quantities, name)) from None
