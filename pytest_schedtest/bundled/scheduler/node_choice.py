"""Chooses a node for a pod, by running the Filter and Score plugins."""

from collections import Counter, OrderedDict
from collections.abc import Hashable

from pytest_schedtest.bundled.scheduler.cache import Cache
from pytest_schedtest.bundled.scheduler.node_results import NodeResult, NodeResultCache
from pytest_schedtest.bundled.scheduler.profile import Profile, first_refusal
from pytest_schedtest.bundled.scheduler.sdk import Diagnosis, Node, Plugin, Pod, Refusal, State

_CACHES_KEPT = 32
_FEWEST_TO_SCORE = 100


class NodeChooser:
    """Chooses a pod's node. It caches the Filter and Score results of plugins that have a `signature`."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._result_caches: OrderedDict[Hashable, NodeResultCache] = OrderedDict()

    def select(self, profile: Profile, pod: Pod, state: State) -> str | Diagnosis:
        if refusal := profile.pre_filter(pod, state):
            return Diagnosis(outright=refusal, plugins={refusal.plugin})
        nominee = self._cache.nominees.get(pod.uid)
        nominated = self._cache.nodes.get(nominee.node) if nominee else None
        if nominated and not profile.refusal_on(pod, state, nominated):
            return nominated.name
        search = _NodeSearch(self._cache, profile, pod, state)
        return search.run(self._result_cache(search.key), self._nodes_to_score(profile))

    def _result_cache(self, key: Hashable) -> NodeResultCache:
        results = self._result_caches.setdefault(key, NodeResultCache(self._cache))
        self._result_caches.move_to_end(key)
        if len(self._result_caches) > _CACHES_KEPT:
            self._result_caches.popitem(last=False)
        results.refresh()
        return results

    def _nodes_to_score(self, profile: Profile) -> int:
        """Returns how many feasible nodes to score: by default 50% of a small cluster, 5% of a huge one."""
        total = len(self._cache.nodes)
        percentage = profile.percentage_to_score or max(50 - total // 125, 5)
        return max(total * percentage // 100, _FEWEST_TO_SCORE)


class _NodeSearch:
    """Filters and scores the nodes for one pod."""

    def __init__(self, cache: Cache, profile: Profile, pod: Pod, state: State) -> None:
        self._cache, self._profile, self._pod, self._state = cache, profile, pod, state
        filters, scorers = profile.filters(state), profile.scorers(pod, state)
        signatures = {plugin: plugin.signature(pod) for plugin in {*filters, *scorers}}
        self._cached_filters = [plugin for plugin in filters if signatures[plugin] is not None]
        self._cached_scorers = [p for p in scorers if signatures[p] is not None and not _normalizes(p)]
        self._filters = [plugin for plugin in filters if plugin not in self._cached_filters]
        self._scorers = [plugin for plugin in scorers if plugin not in self._cached_scorers]
        self.key = tuple(
            tuple((plugin, signatures[plugin]) for plugin in kept)
            for kept in (self._cached_filters, self._cached_scorers)
        )

    def run(self, results: NodeResultCache, wanted: int) -> str | Diagnosis:
        is_cached_only = not self._filters and not self._cache.nominees
        results.extend(self._evaluate, wanted if is_cached_only else len(self._cache.nodes))
        if results.scores and is_cached_only and not self._scorers:
            return max(results.scores, key=results.scores.__getitem__)
        nominated = {other.node for other in self._cache.nominees.values()}
        feasible: list[Node] = []
        refusals: dict[str, Refusal] = {}
        for name in sorted(results.scores, key=results.scores.__getitem__, reverse=True):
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
            return self._best(feasible, [results.scores[node.name] for node in feasible])
        refusals |= results.refusals
        return Diagnosis(refusals, plugins={refusal.plugin for refusal in refusals.values()})

    def _evaluate(self, node: Node) -> NodeResult:
        pod, state, weights = self._pod, self._state, self._profile.weights
        refusal = first_refusal(self._cached_filters, pod, state, node)
        return refusal or sum(weights[p.name] * p.score(pod, state, node) for p in self._cached_scorers)

    def _best(self, nodes: list[Node], totals: list[float]) -> str:
        for plugin in self._scorers if len(nodes) > 1 else ():
            scores = plugin.normalize_score([plugin.score(self._pod, self._state, node) for node in nodes])
            weight = self._profile.weights[plugin.name]
            totals = [total + weight * score for total, score in zip(totals, scores, strict=True)]
        return nodes[totals.index(max(totals))].name


def unschedulable_message(diagnosis: Diagnosis, total: int) -> str:
    """Returns the "0/N nodes are available" message in kube-scheduler's format, which tools know."""
    reasons = Counter(refusal.reason for refusal in diagnosis.nodes.values())
    why = ", ".join(f"{count} {reason}" for reason, count in sorted(reasons.items()))
    why = diagnosis.outright.reason if diagnosis.outright else why or "the cluster has no nodes"
    return f"0/{total} nodes are available: {why}."


def _normalizes(plugin: Plugin) -> bool:
    return type(plugin).normalize_score is not Plugin.normalize_score
