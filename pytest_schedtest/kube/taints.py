"""Taints and tolerations."""

import re
from collections.abc import Collection, Sequence

from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.selectors import compare_integers

# Tolerations are stricter than node selectors: they take no plus sign, no leading zero and no "-0".
_CANONICAL_INTEGER = re.compile(r"0|-?[1-9][0-9]*")


def tolerates(toleration: Obj, taint: Obj) -> bool:
    """Returns whether a toleration tolerates a taint. An empty key or effect matches any."""
    # An unknown operator matches nothing. `Gt` and `Lt` compare the taint's value to the toleration's.
    if toleration.get("effect", "") not in ("", taint["effect"]):
        return False
    if toleration.get("key", "") not in ("", taint["key"]):
        return False
    actual, wanted = taint.get("value", ""), toleration.get("value", "")
    match operator := toleration.get("operator") or "Equal":
        case "Equal":
            return bool(actual == wanted)
        case "Exists":
            return True
        case "Gt" | "Lt":
            is_canonical = all(_CANONICAL_INTEGER.fullmatch(value) for value in (actual, wanted))
            return is_canonical and compare_integers(actual, operator, wanted)
    return False


def blocks_placement(taint: Obj) -> bool:
    """Returns whether a new pod must tolerate the taint. To be safe, that includes any unknown effect."""
    return bool(taint["effect"] != "PreferNoSchedule")


def untolerated(node: Obj, tolerations: Sequence[Obj], effects: Collection[str] | None = None) -> list[Obj]:
    """Returns the node's untolerated taints with one of `effects`, or by default those that block a pod."""
    return [
        taint
        for taint in node["spec"].get("taints") or ()
        if (blocks_placement(taint) if effects is None else taint["effect"] in effects)
        and not any(tolerates(toleration, taint) for toleration in tolerations)
    ]
