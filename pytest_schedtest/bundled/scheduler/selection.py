"""Choosing a pod's node: filter, then score."""

from collections import Counter, OrderedDict
from collections.abc import Hashable

from pytest_schedtest.bundled.scheduler.cache import Cache
from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.plugin import Diagnosis, Plugin, Refusal, State
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.bundled.scheduler.profile import Profile, first_refusal
from pytest_schedtest.bundled.scheduler.ranking import Ranking

_RANKINGS_KEPT = 32
_FEWEST_TO_SCORE = 100


class Selector:
    """Plugins with a signature are asked through a `Ranking`; the rest, about its best nodes."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._rankings: OrderedDict[Hashable, Ranking] = OrderedDict()

    def select(self, profile: Profile, pod: Pod, state: State) -> str | Diagnosis:
        if refusal := profile.pre_filter(pod, state):
            return Diagnosis(outright=refusal, plugins={refusal.plugin})
        nominee = self._cache.nominees.get(pod.uid)
        awaited = self._cache.nodes.get(nominee.node) if nominee else None
        if awaited and not profile.refusal_on(pod, state, awaited):
            return awaited.name
        search = _Search(self._cache, profile, pod, state)
        return search.run(self._ranking(search.key), self._how_many(profile))

    def _ranking(self, key: Hashable) -> Ranking:
        ranking = self._rankings.setdefault(key, Ranking(self._cache))
        self._rankings.move_to_end(key)
        if len(self._rankings) > _RANKINGS_KEPT:
            self._rankings.popitem(last=False)
        ranking.refresh()
        return ranking

    def _how_many(self, profile: Profile) -> int:
        """Nodes to compare. By default half of a small cluster, falling to a twentieth of a huge one."""
        total = len(self._cache.nodes)
        return max(total * (profile.share_to_score or max(50 - total // 125, 5)) // 100, _FEWEST_TO_SCORE)


class _Search:
    """One pod's look at the nodes."""

    def __init__(self, cache: Cache, profile: Profile, pod: Pod, state: State) -> None:
        self._cache, self._profile, self._pod, self._state = cache, profile, pod, state
        filters, scorers = profile.filters(state), profile.scorers(pod, state)
        signatures = {plugin: plugin.signature(pod) for plugin in {*filters, *scorers}}
        self._kept_filters = [plugin for plugin in filters if signatures[plugin] is not None]
        self._kept_scorers = [p for p in scorers if signatures[p] is not None and not _normalizes(p)]
        self._filters = [plugin for plugin in filters if plugin not in self._kept_filters]
        self._scorers = [plugin for plugin in scorers if plugin not in self._kept_scorers]
        self.key = tuple(
            tuple((plugin, signatures[plugin]) for plugin in kept)
            for kept in (self._kept_filters, self._kept_scorers)
        )

    def run(self, ranking: Ranking, wanted: int) -> str | Diagnosis:
        is_plain = not self._filters and not self._cache.nominees
        ranking.extend(self._judge, wanted if is_plain else len(self._cache.nodes))
        if ranking.scores and is_plain and not self._scorers:
            return max(ranking.scores, key=ranking.scores.__getitem__)
        nominated = {other.node for other in self._cache.nominees.values()}
        feasible: list[Node] = []
        refusals: dict[str, Refusal] = {}
        for name in sorted(ranking.scores, key=ranking.scores.__getitem__, reverse=True):
            node = self._cache.nodes[name]
            if name in nominated:
                refusal = self._profile.refusal_on(self._pod, self._state, node)
            else:
                refusal = first_refusal(self._filters, self._pod, self._state, node)
            if refusal:
                refusals[name] = refusal
                continue
            feasible.append(node)
            if len(feasible) >= wanted or not self._scorers:
                break
        if feasible:
            return self._best(feasible, [ranking.scores[node.name] for node in feasible])
        refusals |= ranking.refusals
        return Diagnosis(refusals, plugins={refusal.plugin for refusal in refusals.values()})

    def _judge(self, node: Node) -> Refusal | float:
        pod, state, weights = self._pod, self._state, self._profile.weights
        refusal = first_refusal(self._kept_filters, pod, state, node)
        return refusal or sum(weights[p.name] * p.score(pod, state, node) for p in self._kept_scorers)

    def _best(self, nodes: list[Node], totals: list[float]) -> str:
        for plugin in self._scorers if len(nodes) > 1 else ():
            scores = plugin.normalize_score([plugin.score(self._pod, self._state, node) for node in nodes])
            weight = self._profile.weights[plugin.name]
            totals = [total + weight * score for total, score in zip(totals, scores, strict=True)]
        return nodes[totals.index(max(totals))].name


def explain(diagnosis: Diagnosis, total: int) -> str:
    """In the form that people and tools know from kube-scheduler."""
    reasons = Counter(refusal.reason for refusal in diagnosis.nodes.values())
    why = ", ".join(f"{count} {reason}" for reason, count in sorted(reasons.items()))
    why = diagnosis.outright.reason if diagnosis.outright else why or "the cluster has no nodes"
    return f"0/{total} nodes are available: {why}."


def _normalizes(plugin: Plugin) -> bool:
    return type(plugin).normalize_score is not Plugin.normalize_score
