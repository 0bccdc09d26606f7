"""Extracts the names and labels that conditions and steps use, so that misspelt ones can be found."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pytest_schedtest.files.errors import Place
from pytest_schedtest.files.variables import Unknown
from pytest_schedtest.harness.model.conditions import Condition
from pytest_schedtest.harness.model.references import Reference
from pytest_schedtest.harness.model.requests import RequestFilter

_NODE_FIELDS = ("nodeName", "nominatedNodeName")
_NAME_FIELDS = ("name", "namespace", "key")
_LABEL_FIELDS = ("labels", "annotations", "nodeSelector", "matchLabels")


@dataclass(frozen=True)
class Objects:
    """A mention of the objects that a reference names or selects."""

    reference: Reference


@dataclass(frozen=True)
class NodeName:
    """A mention of a node's name, as in `boundTo` or `spec.nodeName`."""

    name: str


@dataclass(frozen=True)
class RequestSubject:
    """A mention of an object or a URL path in a request filter, with the `pod` and `namespace` beside it."""

    requests: RequestFilter
    pod: str | None
    namespace: str | None


@dataclass(frozen=True)
class FieldValue:
    """A mention of a name or a label at a field path in objects of one kind. None means any value."""

    reference: Reference
    path: tuple[str, ...]
    value: Any

    @property
    def is_label(self) -> bool:
        return len(self.path) > 1 and self.path[-2] in _LABEL_FIELDS


Subject = Objects | NodeName | RequestSubject | FieldValue


@dataclass(frozen=True)
class Mention:
    """A name or label that must exist at some time during the scenario, and the line that uses it."""

    subject: Subject
    place: Place | None


def mentions_of(condition: Condition) -> list[Mention]:
    if condition.may_not_exist or condition.attempts:
        return []
    return [Mention(subject, condition.place) for subject in _subjects(condition)]


def removed_labels(reference: Reference, merge: Any, place: Place | None) -> list[Mention]:
    """Returns the labels and annotations that a merge patch removes, so that typos can be found."""
    values = (value for value in _field_values(reference, merge, ()) if isinstance(value, FieldValue))
    return [Mention(value, place) for value in values if value.is_label and value.value is None]


def _subjects(condition: Condition) -> Iterator[Subject]:
    if condition.requests:
        if condition.pods:
            yield Objects(condition)
        if condition.pod or condition.requests.name or condition.requests.path:
            yield RequestSubject(condition.requests, condition.pod, condition.namespace)
        return
    # A plain count of all objects of a kind has no name or label that could be misspelt.
    if condition.object_name or condition.selector or condition.has_predicate:
        yield Objects(condition)
    if not isinstance(condition.bound_to, Unknown):
        yield from map(NodeName, condition.bound_to or ())
    yield from _field_values(condition, condition.match, ())


def _field_values(reference: Reference, pattern: Any, path: tuple[str, ...]) -> Iterator[Subject]:
    if isinstance(pattern, list):
        for item in pattern:
            yield from _field_values(reference, item, path)
    elif isinstance(pattern, dict):
        for key, value in pattern.items():
            if key in ("$not", "$exact"):
                yield from _field_values(reference, value, path)
            else:
                inner = (None, path) if key == "$regex" else (value, (*path, key))
                yield from _field_values(reference, *inner)
    elif path:
        found = FieldValue(reference, path, pattern)
        if found.is_label:
            yield found
        elif pattern and path[-1] in _NODE_FIELDS:
            yield NodeName(pattern if isinstance(pattern, str) else str(pattern))
        elif pattern and (path[-1] in _NAME_FIELDS or path[-1].endswith("Name")):
            yield found
