"""Finds likely mistakes in a valid scenario, which only a run with a cluster or a target could confirm."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pytest_schedtest.cluster.binaries import OLDEST_RELEASE
from pytest_schedtest.files.errors import Place, suggest
from pytest_schedtest.files.located import place_of
from pytest_schedtest.files.manifests import read_manifests
from pytest_schedtest.files.scalars import listed
from pytest_schedtest.files.variables import Unknown, as_text
from pytest_schedtest.harness.model.conditions import NO_CHECK
from pytest_schedtest.harness.model.errors import NameKind
from pytest_schedtest.harness.model.mentions import FieldValue, NodeName, Objects, RequestSubject, Subject
from pytest_schedtest.kube.versions import format_version
from pytest_schedtest.scenario.checks import find_field_mistakes
from pytest_schedtest.scenario.loading import Case, Scenario
from pytest_schedtest.scenario.names import misspelling
from pytest_schedtest.target.model import DEPLOYED, ROLES, Target

LintWarning = tuple[Place | None, str]


def find_warnings(scenario: Scenario, targets: Sequence[Target]) -> list[LintWarning]:
    """Returns the lint warnings for a scenario, without repeats. Names are looked up in `targets`."""
    found: list[LintWarning] = []
    for case in scenario.cases:
        if not case.facts.checks and not case.facts.calls:
            found.append((scenario.place, NO_CHECK))
        if case.header.k8s and not case.header.k8s.has_release_from(OLDEST_RELEASE):
            problem = f"k8s: schedtest needs {format_version(OLDEST_RELEASE)} or later, so this never runs"
            found.append((place_of(case.document, "k8s"), f"{problem}; correct it, or remove the scenario"))
        found += [(problem.place, problem.message) for problem in find_field_mistakes(case.facts)]
        found += [warning for _, pattern in case.facts.matches for warning in _empty_lists(pattern)]
        found += _unknown_names(case, targets)
        found += _never_written(case, targets)
    return list(dict.fromkeys(found))


def _empty_lists(pattern: Any) -> Iterator[LintWarning]:
    if isinstance(pattern, list):
        for item in pattern:
            yield from _empty_lists(item)
    elif isinstance(pattern, dict):
        for key, value in pattern.items():
            if value == [] and key != "$exact":
                problem = f"match: '{key}: []' is true only if that list is empty or absent"
                yield place_of(pattern, key), f"{problem}; write null or {{$exact: []}} to say so"
            elif key != "$exact":
                yield from _empty_lists(value)


def _unknown_names(case: Case, targets: Sequence[Target]) -> Iterator[LintWarning]:
    facts = case.facts
    params = [(name, place_of(case.document, "params", name)) for name in case.header.params]
    used = {
        NameKind.COMPONENT: facts.components,
        NameKind.STEP: facts.calls,
        NameKind.PARAM: params + facts.params,
        NameKind.FEATURE: [(name, place_of(case.document, "requires")) for name in case.header.requires],
    }
    components = {*ROLES, DEPLOYED, *facts.replicas, *(name for one in targets for name in one.components)}
    for kind, names in used.items():
        for name, place in names:
            if not name or isinstance(name, Unknown):
                continue
            if problem := misspelling(kind, name, targets, also=facts.replicas):
                yield place, problem
            elif kind is NameKind.COMPONENT and targets and name not in components:
                yield place, f"no component has the name or role {name!r}; {suggest(name, components)}"


def _never_written(case: Case, targets: Sequence[Target]) -> Iterator[LintWarning]:
    """Warns of names and labels of pods and nodes that are checked, but that no step sets."""
    if case.facts.calls or not case.facts.mentions:
        return
    words = {"kubernetes.io/hostname", *_words([[one.pod_template, one.node_template] for one in targets])}
    for step in case.steps:
        if step.verb in ("create", "patch"):
            words.update(_words([step.body, *_manifests(step.body, step.place)]))
    counted = [re.escape(word).replace(re.escape("${i}"), r"\d+") for word in words if "${i}" in word]
    has_other_pods = case.facts.makes_anything or bool(case.header.controllers)
    for mention in case.facts.mentions:
        for kind, word in _checked_words(mention.subject):
            if kind != "Node" and (kind != "Pod" or has_other_pods):
                continue
            if isinstance(word, Unknown) or word in words or any(re.fullmatch(one, word) for one in counted):
                continue
            created = {name for _, name in case.facts.makes_pods}
            is_pod_name = kind == "Pod" and isinstance(mention.subject, RequestSubject)
            remedy = suggest(word, created if is_pod_name else words - {"pod", "node", "labels"})
            remedy = remedy if remedy.endswith("?") else "correct it."
            problem = f"no step gives any {kind.lower()} the name or label {word!r}, so this may test nothing"
            yield mention.place, f"{problem}; {remedy} If that is intended, add 'mayNotExist: true'."


def _checked_words(subject: Subject) -> Iterator[tuple[str, str]]:
    """Yields each name, label key and label value, with the kind of object that should have it."""
    match subject:
        case NodeName(name):
            yield "Node", name
        case Objects(reference) if not reference.namespace or reference.kind_name == "Node":
            selector = {} if isinstance(reference.selector, Unknown) else reference.selector
            words = [reference.object_name, *selector, *selector.values()]
            yield from ((reference.kind_name, word) for word in words if word)
        case RequestSubject(requests) if not isinstance(requests, Unknown) and requests.name:
            yield {"pods": "Pod", "nodes": "Node"}.get(requests.resource, ""), requests.name
        case FieldValue(reference, ("metadata", "labels", key), None):
            yield reference.kind_name, key


def _manifests(body: Any, place: Place | None) -> Iterator[Any]:
    for item in listed(body):
        at = place_of(item) or place
        if isinstance(item, dict) and isinstance(file := item.get("file"), str) and "${" not in file and at:
            yield read_manifests(at.path.parent / file, at)


def _words(value: Any) -> Iterator[str]:
    """Yields every key and text that a value sets, and the last part of each JSON pointer."""
    if isinstance(value, list):
        for item in value:
            yield from _words(item)
    elif isinstance(value, dict):
        for key, member in value.items():
            if member is not None:
                yield key
                yield from _words(member)
    else:
        text = as_text(value)
        yield text.rpartition("/")[2].replace("~1", "/") if text.startswith("/") else text
