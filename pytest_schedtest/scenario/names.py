"""Tells a misspelt name of a component, step, param or feature from one that a target just lacks."""

import difflib
from collections.abc import Collection, Iterable
from functools import cache

from pytest_schedtest.files.shipped import TARGETS
from pytest_schedtest.harness.model.errors import NameKind
from pytest_schedtest.target.batch_steps import STEP_NAMES
from pytest_schedtest.target.features import FEATURES
from pytest_schedtest.target.loading import load_target
from pytest_schedtest.target.model import DEPLOYED, ROLES, Target

_SIMILARITY_OF_A_TYPO = {
    NameKind.COMPONENT: 0.65,
    NameKind.STEP: 0.8,
    NameKind.PARAM: 0.8,
    NameKind.FEATURE: 0.9,
}


def misspelling(kind: NameKind, name: str, targets: Iterable[Target], *, also: Collection[str] = ()) -> str:
    """Returns an error message if a component, step, param or feature looks misspelt, or else "".

    `targets` are those of the run, and `also` are further valid names, such as those of replicas.
    A scenario may be meant for another target, so only a name that is close to a defined one is a typo.
    """
    known = {*also, *(own for target in targets for own in _names(kind, target))}
    if name in known:
        return ""
    fixed = {NameKind.COMPONENT: {*ROLES, DEPLOYED}, NameKind.FEATURE: set(FEATURES)}
    usual = fixed.get(kind) or _built_in_names(kind)
    if name in usual:
        return ""
    for choices in (known, usual):
        if close := difflib.get_close_matches(name.lower(), choices, cutoff=_SIMILARITY_OF_A_TYPO[kind]):
            close.sort(key=lambda choice: choice not in name)  # `kube-scheduler` is meant as `scheduler`.
            return f"no target defines the {kind.value} {name!r}; did you mean {close[0]!r}?"
    return ""


def _names(kind: NameKind, target: Target) -> Iterable[str]:
    match kind:
        case NameKind.COMPONENT:
            return {*target.components, *(component.role for component in target.components.values())}
        case NameKind.STEP:
            return {*target.define, *STEP_NAMES}
        case NameKind.PARAM:
            return target.params
        case NameKind.FEATURE:
            return target.features


@cache
def _built_in_names(kind: NameKind) -> frozenset[str]:
    """Returns the names that the built-in suites use: those that `bundled` and `kube-scheduler` define."""
    targets = (load_target(name, TARGETS) for name in ("bundled", "kube-scheduler"))
    return frozenset(name for target in targets for name in _names(kind, target))
