"""Decides which pods a throttle selects, with an index so that not every pair has to be checked."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Generic, NamedTuple, TypeVar

from pytest_schedtest.kube.objects import Obj, dig
from pytest_schedtest.kube.selectors import required_labels, selects

Labels = Mapping[str, str]
IndexKey = tuple[str, ...]
"""A fact that a pod is indexed by: its namespace, one of its labels, or one of its namespace's labels."""

T = TypeVar("T", bound=Hashable)

_TAKES_VALUES = {"In": True, "NotIn": True, "Exists": False, "DoesNotExist": False}


class SelectorTerm(NamedTuple):
    """An entry of `selectorTerms`. `namespace` is empty in a ClusterThrottle."""

    namespace: str
    pods: Obj
    namespaces: Obj

    def selects(self, namespace: str, labels: Labels, namespace_labels: Labels) -> bool:
        return (
            self.namespace in ("", namespace)
            and selects(self.pods, labels)
            and selects(self.namespaces, namespace_labels)
        )

    def key_lists(self) -> list[list[IndexKey]]:
        """Returns lists of index keys. Every pod that the term selects has a key from each list."""
        selectors = {("pod", self.namespace): self.pods, ("namespace",): self.namespaces}
        lists: list[list[IndexKey]] = [
            [(*prefix, key, value) for value in values]
            for prefix, selector in selectors.items()
            for key, values in required_labels(selector)
        ]
        return lists or [[within(self.namespace)]]


def within(namespace: str) -> IndexKey:
    return ("in", namespace)


def keys_of(namespace: str, labels: Labels, namespace_labels: Labels) -> list[IndexKey]:
    return [
        *(within(scope) for scope in ("", namespace)),
        *(("pod", scope, *label) for scope in ("", namespace) for label in labels.items()),
        *(("namespace", *label) for label in namespace_labels.items()),
    ]


def read_terms(throttle: Obj) -> tuple[list[SelectorTerm], list[str]]:
    """Returns the valid terms, and an error message for each invalid one. An invalid term selects nothing."""
    namespace = throttle["metadata"].get("namespace", "")
    terms, problems = [], []
    for index, written in enumerate(dig(throttle, "spec", "selector", "selectorTerms") or ()):
        namespaces = {} if namespace else written.get("namespaceSelector") or {}
        term = SelectorTerm(namespace, written.get("podSelector") or {}, namespaces)
        if problem := _problem(term.pods) or _problem(term.namespaces):
            problems.append(f"selector term {index} selects nothing: {problem}")
        else:
            terms.append(term)
    return terms, problems


class Index(Generic[T]):
    """Finds pods or throttles by their index keys."""

    def __init__(self) -> None:
        self._items: dict[IndexKey, set[T]] = {}
        self._keys: dict[T, set[IndexKey]] = {}

    def put(self, item: T, keys: Iterable[IndexKey]) -> None:
        """Replaces the item's keys. An item with no keys is removed."""
        new, old = set(keys), self._keys.pop(item, set())
        for key in old - new:
            self._items[key].discard(item)
            if not self._items[key]:
                del self._items[key]
        for key in new - old:
            self._items.setdefault(key, set()).add(item)
        if new:
            self._keys[item] = new

    def find(self, keys: Iterable[IndexKey]) -> set[T]:
        return {item for key in keys for item in self._items.get(key, ())}

    def rarest(self, terms: Iterable[SelectorTerm]) -> list[IndexKey]:
        """Returns index keys that cover the terms, using for each term the key list with the fewest items."""

        def size(keys: list[IndexKey]) -> int:
            return sum(len(self._items.get(key, ())) for key in keys)

        return [key for term in terms for key in min(term.key_lists(), key=size)]


def _problem(selector: Obj) -> str:
    for requirement in selector.get("matchExpressions") or ():
        operator = requirement.get("operator")
        if operator not in _TAKES_VALUES:
            return f"the operator {operator!r} is none of {', '.join(_TAKES_VALUES)}"
        if _TAKES_VALUES[operator] != bool(requirement.get("values")):
            return f"{operator} takes {'at least one value' if _TAKES_VALUES[operator] else 'no values'}"
        if not requirement.get("key"):
            return "an expression has no key"
    return ""
