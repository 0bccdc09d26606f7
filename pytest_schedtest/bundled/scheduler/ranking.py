"""What the node-local plugins say of each node, kept between pods that look alike to them."""

import random
from collections.abc import Callable

from pytest_schedtest.bundled.scheduler.cache import Cache
from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.plugin import Refusal

Judge = Callable[[Node], Refusal | float]


class Ranking:
    """Each node is in `scores`, in `refusals`, or still to be judged. Only changed nodes are judged again."""

    def __init__(self, cache: Cache) -> None:
        self.scores: dict[str, float] = {}
        self.refusals: dict[str, Refusal] = {}
        self._cache = cache
        self._unjudged: dict[str, None] = {}
        self._generation: int | None = None

    def refresh(self) -> None:
        cache = self._cache
        changed = None if self._generation is None else cache.changed_since(self._generation)
        self._generation = cache.generation
        if changed is None:
            # Pods that are all different would otherwise all start from the same nodes.
            names = list(cache.nodes)
            start = random.randrange(len(names) + 1)  # noqa: S311
            self.scores, self.refusals, self._unjudged = {}, {}, dict.fromkeys(names[start:] + names[:start])
        for name in changed or ():
            for known in (self.scores, self.refusals, self._unjudged):
                known.pop(name, None)
            if name in cache.nodes:
                self._unjudged[name] = None

    def extend(self, judge: Judge, enough: int) -> None:
        """Judge more nodes, changed ones first, until so many more have passed or none is left."""
        while self._unjudged and enough:
            name, _ = self._unjudged.popitem()
            verdict = judge(self._cache.nodes[name])
            if isinstance(verdict, Refusal):
                self.refusals[name] = verdict
            else:
                self.scores[name] = verdict
                enough -= 1
