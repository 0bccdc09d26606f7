"""Making up cases, and choosing those that say most that is new. It depends on the seed alone."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from random import Random

from pytest_schedtest.explore.case import Case, is_blocked, lifted, waiting_pods
from pytest_schedtest.explore.changes import Change, changes_to
from pytest_schedtest.explore.draft import WAITING, Draft
from pytest_schedtest.explore.fit import obstacles
from pytest_schedtest.explore.rules import RULES
from pytest_schedtest.explore.twists import TWISTS, script_of, watched_resource
from pytest_schedtest.explore.world import World

ROUND = 20
TWISTED_ROUND = 5
SOLITARY_ROUND = 5
LONE_ROUND = 8

_FIRST_DRAFTS = 200
_DRAFTS_A_ROUND = 15
_POOL = 400
"""Cases that are kept for each kind of change."""
_PRELUDES = 2
_ECHOES = ("own-name-reused", "pod-replaced", "node-replaced")
"""They lift many rules, but as some plainer change does."""
_VISITS = {"node-joins": 4, "pod-deleted": 3, "node-grows": 2, "node-relabelled": 2}
"""Rounds for each one of any other kind. These have the most variants."""
_ALONE = "alone"
_SAMPLE = 8
_MORE = 60
"""Of deletions, which most faults are about."""


class Steering:
    """A plain round has one kind of change, so that one that is heard can't cover for one that is not."""

    def __init__(self, seed: int, features: Collection[str]) -> None:
        self.pairs: set[tuple[str, str]] = set()
        """Each rule with each kind of change that has been found to lift it."""
        self.twists = [name for name, twist in TWISTS.items() if set(twist.features) <= set(features)]
        self._random = Random(seed)  # noqa: S311
        self._rules = [rule for rule in RULES if set(rule.features) <= set(features)]
        self._pool: dict[str, dict[object, Case]] = {}
        self._tried: Counter[object] = Counter()
        self.rounds = 0

    def next_round(self) -> list[Case]:
        for _ in range(_DRAFTS_A_ROUND if self.rounds else _FIRST_DRAFTS):
            self._stock(self._draft())
        self.rounds += 1
        has_new_twists = any(not self._tried[twist] for twist in self.twists)
        if self.rounds % (2 if has_new_twists else 3) == 0:
            return self._twisted() or self._plain()
        return self._lone() if self.rounds % 3 == 1 and not has_new_twists else self._plain()

    def _plain(self) -> list[Case]:
        def promise(kind: str) -> tuple[bool, int, int]:
            new = sum(pair[1] == kind and not self._tried[pair] for pair in self.pairs)
            new = min(new, 1) if kind in _ECHOES else new
            return not new, self._tried[kind] // _VISITS.get(kind, 1), -new

        kind = min(self._pool, key=promise)
        self._tried[kind] += 1
        cases = list(self._pool[kind].values())
        size = min(2 * sum(pair[1] == kind for pair in self.pairs) + 5 * self._tried[kind], ROUND)
        return self._take(cases, SOLITARY_ROUND if cases[0].is_solitary else size)

    def _lone(self) -> list[Case]:
        """In company, a variant that is heard covers for one that is not. So each is tried alone too."""
        stock = {
            kind: [case for case in pool.values() if not case.is_solitary]
            for kind, pool in self._pool.items()
        }

        def share_tried(kind: str) -> float:
            variants = {
                (case.rules[0], word)
                for case in stock[kind]
                for word in (*case.flavour, case.change.detail, *case.other_rules)
            }
            weight = 0.25 if kind in _ECHOES else _VISITS.get(kind, 1)
            return (self._tried[kind, _ALONE] + 1) / (len(variants) * weight)

        kind = min(filter(stock.get, stock), key=share_tried)
        self._tried[kind, _ALONE] += 1
        return self._take([replace(case, alone=True) for case in stock[kind]], LONE_ROUND)

    def _twisted(self) -> list[Case]:
        """A fault in a watch is shared by the round, so all its changes are to one resource."""
        twist = min(self.twists, key=lambda name: self._tried[name] / TWISTS[name].weight)
        self._tried[twist] += 1
        stock = [
            replace(case, twist=twist)
            for pool in self._pool.values()
            for case in self._random.sample(list(pool.values()), min(len(pool), _SAMPLE))
            if not case.is_solitary
        ]
        stock += [replace(case, twist=twist) for case in self._pool.get("pod-deleted", {}).values()][-_MORE:]
        by_resource: dict[str | None, list[Case]] = {}
        for case in stock:
            if script_of(case):
                by_resource.setdefault(watched_resource(case) if TWISTS[twist].weight > 1 else "", []).append(
                    case
                )
        if not by_resource:
            return []
        resource = min(by_resource, key=lambda one: (self._tried[twist, one], -len(by_resource[one])))
        self._tried[twist, resource] += 1
        return self._take(by_resource[resource], TWISTED_ROUND * TWISTS[twist].weight)

    def _take(self, cases: list[Case], count: int) -> list[Case]:
        taken: list[Case] = []
        self._random.shuffle(cases)
        marks = {case: _marks(case) for case in cases}
        while cases and len(taken) < count:
            best = max(
                cases,
                key=lambda case: sum(worth / (1 + self._tried[mark]) ** 2 for mark, worth in marks[case]),
            )
            cases.remove(best)
            taken.append(best)
            self._tried.update(mark for mark, _ in marks[best])
        return taken

    def _draft(self) -> Draft:
        draft = Draft(self._random)
        (rule,) = self._random.choices(self._rules, [rule.weight for rule in self._rules])
        rule.put_in_the_way(draft)
        if draft.nodes and draft.chance(0.35):
            draft.pick(*(other for other in self._rules if other.plain and other is not rule)).put_in_the_way(
                draft
            )
            draft.flavour = ["two rules"]  # A variant of the one would pass for a variant of the other.
        return draft

    def _stock(self, draft: Draft) -> None:
        things = draft.things() + [draft.pod | {"pod": WAITING[1]}] * draft.chance(0.1)
        world = World().after({"create": thing} for thing in things)
        for case in self._cases(draft, things, world, []) if is_blocked(world) else ():
            pool = self._pool.setdefault(case.change.kind, {})
            key = tuple(mark for mark, _ in _marks(case))
            if key not in pool and case.rules:
                pool[key] = case
                self.pairs.update((rule, case.change.kind) for rule in case.rules if len(case.rules) == 1)
            if len(pool) > _POOL:
                del pool[
                    max(pool, key=lambda marks: self._tried[marks[0]] if isinstance(marks, tuple) else 0)
                ]
            if not pool:
                del self._pool[case.change.kind]

    def _cases(
        self, draft: Draft, things: list[dict[str, object]], world: World, prelude: list[Change]
    ) -> Iterator[Case]:
        """Each change that frees the pod, and the same after one that only alters what is in its way."""
        onward = []
        for change in changes_to(world, draft.withheld, self._random):
            after = world.after(change.steps)
            if lifted(world, after):
                yield Case(things, prelude, change, flavour=tuple(draft.flavour))
            elif not prelude and change.kind != "own-name-reused":
                onward.append((change, after))
        self._random.shuffle(onward)
        telling = (one for one in onward[:8] if is_blocked(one[1]) and _is_telling(one[0], world, one[1]))
        for change, after in [one for one, _ in zip(telling, range(_PRELUDES), strict=False)][
            : draft.pick(0, 1, 2)
        ]:
            yield from self._cases(draft, things, after, [change])


def _is_telling(change: Change, before: World, after: World) -> bool:
    """Whether a scheduler may well try the pod again for it, in vain."""

    def in_the_way(world: World) -> list[set[str]]:
        return [obstacles(world, waiting_pods(world)[0], node, lenient=True) for node in world.nodes]

    return change.kind in ("pod-deleted", "pod-terminates") or in_the_way(before) != in_the_way(after)


def _marks(case: Case) -> list[tuple[object, float]]:
    """What a case would try, each with its worth. Where two rules are lifted, either may wake the pod."""
    rules, kind = "+".join(case.rules), case.change.kind
    setting = case.twist or _ALONE * case.alone
    pair = (rules, kind, setting) if setting else (rules, kind)
    scale = 1 if len(case.rules) == 1 else 0.2
    if case.alone and case.is_arithmetic:  # Room that is freed anywhere wakes these, so company hides most.
        scale *= 3
    extras = [
        *((word, 3) for word in (*case.flavour, case.change.detail)),
        (" ".join(change.kind for change in case.prelude), 0.7 if case.prelude else 6),
        (f"{len(waiting_pods(case.start))} pods", 2),
        (f"{len(case.start.nodes)} nodes", 0.5),
    ]
    novelty = 3 if case.alone else 8 if case.other_rules else 20  # Another rule may wake the pod by chance.
    marks: list[tuple[object, float]] = [(pair, novelty * scale)]
    marks += [((*pair, extra), worth * scale) for extra, worth in extras]
    for other in case.other_rules:  # A scheduler must remember every reason, and forget those that have gone.
        how = "after" if case.prelude else "beside"
        marks += [((setting, word, how, other), 3 * scale) for word in (rules, kind)]
    if case.twist:  # Where only counting is needed, a loss that outlasts a restart shows too.
        marks += [
            ((case.twist, word, case.is_arithmetic), 20 + 20 * case.is_arithmetic) for word in (rules, kind)
        ]
    return marks
