"""Reads and merges API objects, which are plain JSON dicts."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import orjson

Obj = dict[str, Any]
Key = tuple[str, str]
"""An object's namespace and name. The namespace is empty for a cluster-scoped object."""


def key_of(obj: Obj) -> Key:
    metadata = obj["metadata"]
    return metadata.get("namespace", ""), metadata["name"]


def name_of(obj: Obj) -> str:
    return str(obj["metadata"]["name"])


def uid_of(obj: Obj) -> str:
    return str(obj["metadata"]["uid"])


def labels_of(obj: Obj) -> dict[str, str]:
    return obj["metadata"].get("labels") or {}


def annotations_of(obj: Obj) -> dict[str, str]:
    return obj["metadata"].get("annotations") or {}


def owner_uids(obj: Obj) -> set[str]:
    return {owner["uid"] for owner in obj["metadata"].get("ownerReferences") or ()}


def version_of(obj: Obj) -> int:
    """Returns the resource version as a number (etcd's revision), or 0 if there is none."""
    text = str(dig(obj, "metadata", "resourceVersion") or "")
    return int(text) if text.isdecimal() else 0


def finalizers_of(obj: Obj) -> set[str]:
    return set(dig(obj, "metadata", "finalizers") or ())


def is_terminating(obj: Obj) -> bool:
    return bool(obj["metadata"].get("deletionTimestamp"))


def condition_of(obj: Obj, kind: str) -> Obj:
    """Returns the status condition of that type, or an empty dict."""
    return next((c for c in dig(obj, "status", "conditions") or () if c.get("type") == kind), {})


def dig(value: Any, *path: str) -> Any:
    """Returns the value at a path of keys, or None if any of them is missing."""
    for key in path:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def parse_object(raw: bytes) -> Obj:
    """Parses a JSON object. Returns an empty dict for anything else."""
    try:
        value = orjson.loads(raw)
    except orjson.JSONDecodeError:
        return {}
    return value if isinstance(value, dict) else {}


def merge_patch(base: Any, patch: Any) -> Any:
    """Applies a JSON merge patch (RFC 7386) to a copy: maps merge, null removes, and lists replace."""
    if not isinstance(patch, Mapping):
        return patch
    merged = dict(base) if isinstance(base, Mapping) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge_patch(merged.get(key), value)
    return merged


def timestamp(moment: datetime | None = None) -> str:
    """Formats a time, by default the present, as the API does."""
    return (moment or datetime.now(UTC)).strftime("%Y-%m-%dT%H:%M:%SZ")


def micro_time() -> str:
    """Returns the present time in the API's MicroTime format, which Leases use."""
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
