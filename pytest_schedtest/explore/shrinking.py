"""Reduces a case to the fewest objects and fields that still show the symptom."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from typing import Any

from pytest_schedtest.explore.case import GeneratedCase
from pytest_schedtest.explore.cluster_model import PlannedChange
from pytest_schedtest.explore.faults import script_of
from pytest_schedtest.explore.fit_relations import REQUIRED

Path = tuple[str | int, ...]
Removal = tuple[Path, ...]
"""The paths in a case's document that are removed together."""

_OPTIONAL = frozenset(
    """affinity allowedTopologies annotations cpu finalizers gates initContainers labels minDomains namespace
    namespaceSelector namespaces nodeAffinity nodeAffinityPolicy nodeSelector nodeTaintsPolicy podAffinity
    podAntiAffinity ports priority resources schedulerName taints tolerations topologySpreadConstraints
    unschedulable volumes""".split()  # noqa: SIM905
)
_COLLECTIONS = {
    "objects",
    "earlier_changes",
    "labels",
    "resources",
    "nodeSelector",
    "taints",
    "gates",
    REQUIRED,
}
"""The fields whose members can be removed one by one."""
_GONE = object()


async def shrink(
    case: GeneratedCase, recurs: Callable[[GeneratedCase], Awaitable[bool]]
) -> GeneratedCase | None:
    """Returns the smallest form of the case for which `recurs` is true, or None if there is none.

    It first removes all that leaves the case valid. If the symptom goes, bisection finds the removal to undo.
    """
    if case.change.kind == "pod-replaced":
        simpler = replace(case, change=PlannedChange("pod-deleted", case.change.steps[:1]))
        if simpler.rules and script_of(simpler) and await recurs(simpler):
            case = simpler
    document = {
        "fault": case.fault,
        "earlier_changes": [change._asdict() for change in case.earlier_changes],
        "objects": case.objects,
        "change": case.change._asdict(),
    }
    removals = [*_joint_removals(document), *((path,) for path in sorted(_removable(document, ()), key=len))]
    removed: set[Path] = set()
    confirmed: GeneratedCase | None = None
    # This runs in a thread, because the event loop also serves every runner's proxy.
    while smaller := await asyncio.to_thread(_smaller_cases, document, case, removed, removals):
        if await recurs(smaller[-1][1]):
            return smaller[-1][1]
        if confirmed is None and not await recurs(confirmed := case):
            return None
        good, bad = -1, len(smaller) - 1
        while bad - good > 1:
            middle = (good + bad) // 2
            if await recurs(smaller[middle][1]):
                good, confirmed = middle, smaller[middle][1]
            else:
                bad = middle
        removed.update(path for removal, _ in smaller[:bad] for path in removal)
        removals.remove(smaller[bad][0])
    return confirmed or (case if await recurs(case) else None)


def _smaller_cases(
    document: dict[str, Any], whole: GeneratedCase, removed: set[Path], removals: list[Removal]
) -> list[tuple[Removal, GeneratedCase]]:
    """Returns a series of ever smaller valid cases, each with the removal that led to it."""
    gone, length = set(removed), -1
    smaller: list[tuple[Removal, GeneratedCase]] = []
    while length < len(smaller):  # One removal can allow another.
        length = len(smaller)
        for removal in removals:
            if not all(any(path[:end] in gone for end in range(1, len(path) + 1)) for path in removal):
                case = _case_of(_without(document, (), gone | set(removal)))
                if case.rules and set(case.rules) <= set(whole.rules) and script_of(case):
                    gone.update(removal)
                    smaller.append((removal, case))
    return smaller


def _joint_removals(document: dict[str, Any]) -> Iterator[Removal]:
    """Yields what must be removed together: a node and its pods, or the namespaces and all uses of them."""
    objects = list(enumerate(document["objects"]))
    for _, body in objects:
        if node := body.get("node"):
            related = (at for at, one in objects if node in (one.get("node"), one.get("nodeName")))
            yield tuple(("objects", at) for at in related)
    namespaces = [("objects", at) for at, body in objects if "namespace" in body and "pod" not in body]
    if namespaces:
        yield (*namespaces, *_namespace_fields(document, ()))


def _members(value: Any) -> list[tuple[Any, Any]]:
    """Returns the items of a mapping, or the members of a list with their indexes."""
    if isinstance(value, dict):
        return list(value.items())
    return list(enumerate(value)) if isinstance(value, list) else []


def _namespace_fields(value: Any, path: Path) -> Iterator[Path]:
    if not (members := _members(value)) or "apiVersion" in value:
        return
    for key, member in members:
        is_own_name = path[0:1] != ("objects",) and key == "namespace" and "pod" not in value
        if key in ("namespace", "namespaces", "namespaceSelector") and not is_own_name:
            yield (*path, key)
        else:
            yield from _namespace_fields(member, (*path, key))


def _removable(value: Any, path: Path) -> Iterator[Path]:
    """Yields the paths that shrinking may remove. Manifests, patches and deletions keep their fields."""
    members, parent = _members(value), path[-1] if path else ""
    if not members or parent in ("patch", "delete") or "apiVersion" in value:
        return
    for key, member in members:
        is_name = key == "namespace" and "pod" not in value
        is_member = parent in _COLLECTIONS and key not in ("nodeSelectorTerms", "requests")
        if (key in _OPTIONAL and not is_name) or is_member or (key == "fault" and member):
            yield (*path, key)
        yield from _removable(member, (*path, key))


def _without(value: Any, path: Path, gone: set[Path]) -> Any:
    """Returns a copy without the paths in `gone`. A mapping or list that becomes empty is removed too."""
    if path in gone:
        return _GONE
    if not (members := _members(value)):
        return value
    reduced = ((key, _without(member, (*path, key), gone)) for key, member in members)
    left = {key: member for key, member in reduced if member is not _GONE}
    return (left if isinstance(value, dict) else list(left.values())) or _GONE


def _case_of(document: dict[str, Any]) -> GeneratedCase:
    earlier = [PlannedChange(**change) for change in document.get("earlier_changes", ())]
    change = PlannedChange(**document["change"])
    return GeneratedCase(document.get("objects", []), earlier, change, document.get("fault", ""))
