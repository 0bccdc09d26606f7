"""Taints and tolerations."""

from collections.abc import Collection, Sequence

from pytest_schedtest.kube.objects import Obj

BARRING = ("NoSchedule", "NoExecute")


def tolerates(toleration: Obj, taint: Obj) -> bool:
    """An empty key or effect stands for any."""
    return (
        toleration.get("effect", "") in ("", taint["effect"])
        and toleration.get("key", "") in ("", taint["key"])
        and (toleration.get("operator") == "Exists" or toleration.get("value", "") == taint.get("value", ""))
    )


def untolerated(node: Obj, tolerations: Sequence[Obj], effects: Collection[str] = BARRING) -> list[Obj]:
    """The node's taints with those effects that none of the tolerations covers."""
    return [
        taint
        for taint in node["spec"].get("taints") or ()
        if taint["effect"] in effects and not any(tolerates(toleration, taint) for toleration in tolerations)
    ]
