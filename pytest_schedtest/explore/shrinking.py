"""Reducing a case to the fewest objects and fields that still show the symptom."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from typing import Any

from pytest_schedtest.explore.case import Case
from pytest_schedtest.explore.changes import Change
from pytest_schedtest.explore.twists import script_of

Path = tuple[str | int, ...]
Removal = tuple[Path, ...]

_OPTIONAL = frozenset(
    """affinity allowedTopologies annotations cpu finalizers gates initContainers labels minDomains namespace
    namespaceSelector namespaces nodeAffinity nodeAffinityPolicy nodeSelector nodeTaintsPolicy podAffinity
    podAntiAffinity ports priority resources schedulerName taints tolerations topologySpreadConstraints
    unschedulable volumes""".split()  # noqa: SIM905
)
_COLLECTIONS = frozenset(
    {"things", "prelude", "labels", "resources", "nodeSelector", "taints", "gates"}
    | {"requiredDuringSchedulingIgnoredDuringExecution"}
)
"""Their members can go one by one."""
_GONE = object()


async def shrink(case: Case, recurs: Callable[[Case], Awaitable[bool]]) -> Case | None:
    """None if the symptom does not recur even in the case as it is.

    The model of fit removes all that it can. If the symptom goes, bisection finds the removal to blame.
    """
    if case.change.kind == "pod-replaced":
        plainer = replace(case, change=Change("pod-deleted", case.change.steps[:1]))
        if plainer.rules and script_of(plainer) and await recurs(plainer):
            case = plainer
    document = {
        "twist": case.twist,
        "prelude": [change._asdict() for change in case.prelude],
        "things": case.things,
        "change": case.change._asdict(),
    }
    removals = [*_families(document), *((path,) for path in sorted(_removable(document, ()), key=len))]
    removed: set[Path] = set()
    proven: Case | None = None
    # In a thread, since this loop is also every lane's proxy.
    while chain := await asyncio.to_thread(_chain, document, case, removed, removals):
        if await recurs(chain[-1][1]):
            return chain[-1][1]
        if proven is None and not await recurs(proven := case):
            return None
        good, bad = -1, len(chain) - 1
        while bad - good > 1:
            middle = (good + bad) // 2
            if await recurs(chain[middle][1]):
                good, proven = middle, chain[middle][1]
            else:
                bad = middle
        removed.update(path for removal, _ in chain[:bad] for path in removal)
        removals.remove(chain[bad][0])
    return proven or (case if await recurs(case) else None)


def _chain(
    document: dict[str, Any], whole: Case, removed: set[Path], removals: list[Removal]
) -> list[tuple[Removal, Case]]:
    """Ever smaller cases, each with the one removal that led to it."""
    gone, length = set(removed), -1
    chain: list[tuple[Removal, Case]] = []
    while length < len(chain):  # One removal can allow another.
        length = len(chain)
        for removal in removals:
            if not all(any(path[:end] in gone for end in range(1, len(path) + 1)) for path in removal):
                case = _case_of(_without(document, (), gone | set(removal)))
                if case.rules and set(case.rules) <= set(whole.rules) and script_of(case):
                    gone.update(removal)
                    chain.append((removal, case))
    return chain


def _families(document: dict[str, Any]) -> Iterator[Removal]:
    """What can only go together: a node with its pods, and namespaces with all that names them."""
    things = list(enumerate(document["things"]))
    for _, thing in things:
        if node := thing.get("node"):
            yield tuple(
                ("things", at) for at, one in things if node in (one.get("node"), one.get("nodeName"))
            )
    spaces = [("things", at) for at, thing in things if "namespace" in thing and "pod" not in thing]
    if spaces:
        yield (*spaces, *_mentions(document, (), ("namespace", "namespaces", "namespaceSelector")))


def _mentions(value: Any, path: Path, keys: tuple[str, ...]) -> Iterator[Path]:
    if isinstance(value, dict | list) and "apiVersion" not in value:
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            is_own_name = path[0:1] != ("things",) and key == "namespace" and "pod" not in value
            if key in keys and not is_own_name:
                yield (*path, key)
            else:
                yield from _mentions(member, (*path, key), keys)


def _removable(value: Any, path: Path) -> Iterator[Path]:
    """A manifest, a patch and a reference keep their fields, most of which the API server asks for."""
    if (
        not isinstance(value, dict | list)
        or (path and path[-1] in ("patch", "delete"))
        or "apiVersion" in value
    ):
        return
    for key, member in value.items() if isinstance(value, dict) else enumerate(value):
        is_name = key == "namespace" and "pod" not in value
        is_member = bool(path) and path[-1] in _COLLECTIONS and key not in ("nodeSelectorTerms", "requests")
        if (key in _OPTIONAL and not is_name) or is_member or (key == "twist" and member):
            yield (*path, key)
        yield from _removable(member, (*path, key))


def _without(value: Any, path: Path, gone: set[Path]) -> Any:
    """What a removal leaves empty goes too."""
    if path in gone:
        return _GONE
    if not isinstance(value, dict | list) or not value:
        return value
    members = value.items() if isinstance(value, dict) else enumerate(value)
    left = {
        key: kept for key, member in members if (kept := _without(member, (*path, key), gone)) is not _GONE
    }
    return (left if isinstance(value, dict) else list(left.values())) or _GONE


def _case_of(document: dict[str, Any]) -> Case:
    prelude = [Change(**change) for change in document.get("prelude", ())]
    return Case(document.get("things", []), prelude, Change(**document["change"]), document.get("twist", ""))
