"""Detects drift: whether an object differs from its manifest. It makes no requests."""

import hashlib
from typing import Any

import orjson

from pytest_schedtest.kube.quantity import milli

_BY_NAME = ("containers", "volumes", "volumeMounts")
"""The lists to which other controllers may add items. Every other list must be exactly as applied."""
_QUANTITIES = ("requests", "limits")


def digest(value: Any) -> str:
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()[:16]


def matches(wanted: Any, found: Any, key: str = "") -> bool:
    """Returns whether `found` has all that is `wanted`. Defaults and other managers' fields are ignored."""
    if not isinstance(wanted, dict | list):
        return bool(wanted == found)
    if not isinstance(found, type(wanted)):
        return False
    if isinstance(wanted, dict) and key in _QUANTITIES:
        return all(name in found and milli(found[name]) == milli(amount) for name, amount in wanted.items())
    if isinstance(wanted, dict) and isinstance(found, dict):
        return all(matches(value, found.get(name), name) for name, value in wanted.items())
    if key in _BY_NAME:
        return all(any(matches(item, other) for other in found) for item in wanted)
    return bool(wanted == found)
