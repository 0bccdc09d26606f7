"""Caches each node's Filter and Score results, for pods that have the same `Plugin.signature` values."""

import random
from collections.abc import Callable

from pytest_schedtest.bundled.scheduler.cache import Cache
from pytest_schedtest.bundled.scheduler.interface import Refusal
from pytest_schedtest.bundled.scheduler.nodes import Node

NodeResult = Refusal | float


class NodeResultCache:
    """Caches each node's score or refusal for one group of similar pods, until the node changes."""

    def __init__(self, cache: Cache) -> None:
        self.scores: dict[str, float] = {}
        self.refusals: dict[str, Refusal] = {}
        self._cache = cache
        self._pending: dict[str, None] = {}
        self._generation: int | None = None

    def refresh(self) -> None:
        cache = self._cache
        changed = None if self._generation is None else cache.changed_since(self._generation)
        self._generation = cache.generation
        if changed is None:
            # A random start keeps pods with different signatures from all trying the same nodes.
            names = list(cache.nodes)
            start = random.randrange(len(names) + 1)  # noqa: S311
            self.scores, self.refusals, self._pending = {}, {}, dict.fromkeys(names[start:] + names[:start])
        for name in changed or ():
            for known in (self.scores, self.refusals, self._pending):
                known.pop(name, None)
            if name in cache.nodes:
                self._pending[name] = None

    def extend(self, evaluate: Callable[[Node], NodeResult], wanted: int) -> None:
        """Evaluates nodes, changed ones first, until `wanted` more are feasible or none is left."""
        while self._pending and wanted:
            name, _ = self._pending.popitem()
            result = evaluate(self._cache.nodes[name])
            if isinstance(result, Refusal):
                self.refusals[name] = result
            else:
                self.scores[name] = result
                wanted -= 1
