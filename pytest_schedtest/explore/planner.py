"""Generates cases, and chooses those that add the most coverage. The choice depends only on the seed."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice
from random import Random

from pytest_schedtest.explore.builder import ClusterBuilder
from pytest_schedtest.explore.case import GeneratedCase, is_blocked, lifted_rules
from pytest_schedtest.explore.changes import changes_to
from pytest_schedtest.explore.cluster_model import ClusterModel, PlannedChange
from pytest_schedtest.explore.faults import FAULTS, script_of, watched_resource
from pytest_schedtest.explore.fit import blocking_rules
from pytest_schedtest.explore.rules import RULES

_ROUND_SIZE = 20
_FAULT_ROUND_SIZE = 5
_NODE_JOINS_ROUND_SIZE = 5
_ALONE_ROUND_SIZE = 8
_CLUSTERS_AT_START = 200
_CLUSTERS_PER_ROUND = 15
_POOL_SIZE_PER_KIND = 400
_FAULT_SAMPLE_PER_KIND = 8
_FAULT_SAMPLE_OF_DELETIONS = 60
"""How many pod deletions are sampled for a fault. It is large, as most faults apply only to deletions."""
_REPLACEMENTS = ("own-name-reused", "pod-replaced", "node-replaced")
"""The changes that replace an object. They lift many rules, but in the same way as a simpler change."""
_KIND_WEIGHTS = {"node-joins": 4, "pod-deleted": 3, "node-grows": 2, "node-relabelled": 2}
"""How many rounds a kind of change gets for each round of other kinds. These have the most variants."""


class RoundPlanner:
    """Plans rounds of cases. A round has one kind of change or fault, so no case hides a missed wake-up."""

    def __init__(self, seed: int, features: Collection[str]) -> None:
        self.pairs: set[tuple[str, str]] = set()
        """Each rule, paired with each kind of change that has been found to lift it."""
        self.faults = [name for name, fault in FAULTS.items() if set(fault.features) <= set(features)]
        self.rounds = 0
        self._random = Random(seed)  # noqa: S311
        self._rules = [rule for rule in RULES if set(rule.features) <= set(features)]
        self._pool: dict[str, dict[tuple[object, ...], GeneratedCase]] = {}
        """The generated cases, by their kind of change and then by their coverage keys."""
        self._rounds_of: Counter[object] = Counter()
        self._covered: Counter[object] = Counter()

    def next_round(self) -> list[GeneratedCase]:
        for _ in range(_CLUSTERS_PER_ROUND if self.rounds else _CLUSTERS_AT_START):
            self._add_to_pool(self._random_cluster())
        self.rounds += 1
        has_new_faults = any(not self._rounds_of[fault] for fault in self.faults)
        if self.rounds % (2 if has_new_faults else 3) == 0:
            return self._fault_round() or self._plain_round()
        return self._alone_round() if self.rounds % 3 == 1 and not has_new_faults else self._plain_round()

    def _plain_round(self) -> list[GeneratedCase]:
        def rank(kind: str) -> tuple[bool, int, int]:
            new = sum(pair[1] == kind and not self._covered[pair] for pair in self.pairs)
            new = min(new, 1) if kind in _REPLACEMENTS else new
            return not new, self._rounds_of[kind] // _KIND_WEIGHTS.get(kind, 1), -new

        kind = min(self._pool, key=rank)
        self._rounds_of[kind] += 1
        cases = list(self._pool[kind].values())
        size = min(2 * sum(pair[1] == kind for pair in self.pairs) + 5 * self._rounds_of[kind], _ROUND_SIZE)
        return self._take_best(cases, _NODE_JOINS_ROUND_SIZE if cases[0].must_run_alone else size)

    def _alone_round(self) -> list[GeneratedCase]:
        """Picks cases to run one at a time, since one case's change can hide another's missed wake-up."""
        by_kind = {
            kind: [case for case in pool.values() if not case.must_run_alone]
            for kind, pool in self._pool.items()
        }

        def share_tried(kind: str) -> float:
            variants = {
                (case.rules[0], word)
                for case in by_kind[kind]
                for word in (*case.variants, case.change.detail, *case.other_rules)
            }
            weight = 0.25 if kind in _REPLACEMENTS else _KIND_WEIGHTS.get(kind, 1)
            return (self._rounds_of[kind, "alone"] + 1) / (len(variants) * weight)

        kind = min(filter(by_kind.get, by_kind), key=share_tried)
        self._rounds_of[kind, "alone"] += 1
        return self._take_best([replace(case, alone=True) for case in by_kind[kind]], _ALONE_ROUND_SIZE)

    def _fault_round(self) -> list[GeneratedCase]:
        """Picks cases for the least-tried fault. For a watch fault, all of them change the same resource."""
        fault = min(self.faults, key=lambda name: self._rounds_of[name] / FAULTS[name].weight)
        weight = FAULTS[fault].weight
        self._rounds_of[fault] += 1
        sample = [
            case
            for pool in self._pool.values()
            for case in self._random.sample(list(pool.values()), min(len(pool), _FAULT_SAMPLE_PER_KIND))
            if not case.must_run_alone
        ]
        sample += list(self._pool.get("pod-deleted", {}).values())[-_FAULT_SAMPLE_OF_DELETIONS:]
        by_resource: dict[str | None, list[GeneratedCase]] = {}
        for case in filter(script_of, (replace(case, fault=fault) for case in sample)):
            by_resource.setdefault(watched_resource(case) if weight > 1 else "", []).append(case)
        if not by_resource:
            return []
        resource = min(by_resource, key=lambda one: (self._rounds_of[fault, one], -len(by_resource[one])))
        self._rounds_of[fault, resource] += 1
        return self._take_best(by_resource[resource], _FAULT_ROUND_SIZE * weight)

    def _take_best(self, cases: list[GeneratedCase], count: int) -> list[GeneratedCase]:
        def score(case: GeneratedCase) -> float:
            return sum(worth / (1 + self._covered[key]) ** 2 for key, worth in coverage[case])

        self._random.shuffle(cases)
        coverage = {case: _coverage_of(case) for case in cases}
        taken: list[GeneratedCase] = []
        while cases and len(taken) < count:
            best = max(cases, key=score)
            cases.remove(best)
            taken.append(best)
            self._covered.update(key for key, _ in coverage[best])
        return taken

    def _random_cluster(self) -> ClusterBuilder:
        builder = ClusterBuilder(self._random)
        (rule,) = self._random.choices(self._rules, [rule.weight for rule in self._rules])
        rule.generate(builder)
        if builder.nodes and builder.chance(0.35):
            second = builder.pick(*(other for other in self._rules if other.combinable and other is not rule))
            second.generate(builder)
            builder.variants = ["two rules"]  # Otherwise a variant of one rule would count for the other.
        builder.has_second_pod = builder.chance(0.1)
        return builder

    def _add_to_pool(self, builder: ClusterBuilder) -> None:
        cluster = ClusterModel().after({"create": body} for body in builder.objects())
        for case in self._cases(builder, cluster, []) if is_blocked(cluster) else ():
            if not case.rules:
                continue
            pool = self._pool.setdefault(case.change.kind, {})
            pool.setdefault(tuple(key for key, _ in _coverage_of(case)), case)
            if len(case.rules) == 1:
                self.pairs.add((case.rules[0], case.change.kind))
            if len(pool) > _POOL_SIZE_PER_KIND:
                del pool[max(pool, key=lambda keys: self._covered[keys[0]])]

    def _cases(
        self, builder: ClusterBuilder, cluster: ClusterModel, earlier: list[PlannedChange]
    ) -> Iterator[GeneratedCase]:
        """Yields a case for each change that lets the pod fit, some preceded by a change that does not."""
        unhelpful = []
        for change in changes_to(cluster, builder.missing, self._random, resizes=builder.may_resize):
            after = cluster.after(change.steps)
            if lifted_rules(cluster, after):
                yield GeneratedCase(builder.objects(), earlier, change, variants=tuple(builder.variants))
            elif not earlier and change.kind != "own-name-reused":
                unhelpful.append((change, after))
        self._random.shuffle(unhelpful)
        retried = ((one, after) for one, after in unhelpful[:8] if _causes_futile_retry(one, cluster, after))
        for change, after in islice(retried, builder.pick(0, 1, 2)):
            yield from self._cases(builder, after, [change])


def _causes_futile_retry(change: PlannedChange, before: ClusterModel, after: ClusterModel) -> bool:
    """Returns whether a scheduler is likely to try the pod again after the change, and to refuse it again."""

    def rules_by_node(cluster: ClusterModel) -> list[set[str]]:
        return [blocking_rules(cluster, cluster.pending_pod, node, lenient=True) for node in cluster.nodes]

    is_removal = change.kind in ("pod-deleted", "pod-terminates", "pod-begins-to-shrink")
    return is_blocked(after) and (is_removal or rules_by_node(before) != rules_by_node(after))


def _coverage_of(case: GeneratedCase) -> list[tuple[object, float]]:
    """Returns a coverage key for each thing that the case would test, with a weight for ranking cases."""
    rules, kind = "+".join(case.rules), case.change.kind
    mode = case.fault or ("alone" if case.alone else "")
    pair = (rules, kind, mode) if mode else (rules, kind)
    scale = 1 if len(case.rules) == 1 else 0.2  # If two rules are lifted, either of them may wake the pod.
    if case.alone and case.fits_by_counting:  # In a shared round, any freed room wakes these pods.
        scale *= 3
    extras = [
        *((word, 3) for word in (*case.variants, case.change.detail)),
        (" ".join(change.kind for change in case.earlier_changes), 0.7 if case.earlier_changes else 6),
        (f"{len(case.start.pending_pods)} pods", 2),
        (f"{len(case.start.nodes)} nodes", 0.5),
    ]
    novelty = 3 if case.alone else 8 if case.other_rules else 20  # Another rule may wake the pod by chance.
    keys: list[tuple[object, float]] = [(pair, novelty * scale)]
    keys += [((*pair, extra), worth * scale) for extra, worth in extras]
    for other in case.other_rules:  # A scheduler must remember every reason, and forget those that have gone.
        how = "after" if case.earlier_changes else "beside"
        keys += [((mode, word, how, other), 3 * scale) for word in (rules, kind)]
    if case.fault:  # If counting shows that the pod fits, a bug that survives a restart can be confirmed too.
        worth = 40 if case.fits_by_counting else 20
        keys += [((case.fault, word, case.fits_by_counting), worth) for word in (rules, kind)]
    return keys
