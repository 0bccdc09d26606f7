"""The cases that a search makes up, shrinks and writes, with no cluster."""

import asyncio
import os
import subprocess
import sys
from itertools import product
from random import Random

import pytest

from pytest_schedtest.explore.case import Case
from pytest_schedtest.explore.changes import Change
from pytest_schedtest.explore.draft import Draft
from pytest_schedtest.explore.rules import RULES
from pytest_schedtest.explore.shrinking import shrink
from pytest_schedtest.explore.steering import Steering
from pytest_schedtest.explore.twists import TWISTS
from pytest_schedtest.explore.world import identity
from pytest_schedtest.explore.writing import STUCK, Suspect, features_of, scenario_text
from pytest_schedtest.scenario.loading import load_scenarios
from pytest_schedtest.target.features import FEATURES

pytestmark = pytest.mark.xdist_group("cases")

PRINT_ROUNDS = """
from pytest_schedtest.explore.steering import Steering
steering = Steering({seed}, ["pod-affinity"])
print([steering.next_round() for _ in range(3)])
"""
DELETION = Change("pod-deleted", [{"delete": {"pod": "a", "grace": 0}}])
ZONE = {"zone": "a"}


def rounds_of(features, count):
    steering = Steering(1, features)
    return [steering.next_round() for _ in range(count)]


def rule(kind, *keys):
    terms = [{"topologyKey": "zone", "labelSelector": {"matchLabels": {key: "a"}}} for key in keys]
    return {"affinity": {kind: {"requiredDuringSchedulingIgnoredDuringExecution": terms}}}


def shunning(*keys):
    enemy = {"pod": "a", "nodeName": "n1", "labels": {"app": "a"}}
    return [{"node": "n1", "labels": ZONE}, enemy, {"pod": "p", "spec": rule("podAntiAffinity", *keys)}]


def test_a_seed_alone_decides_the_cases():
    def printed(seed, hashing):
        argv, env = [sys.executable, "-c", PRINT_ROUNDS.format(seed=seed)], {"PYTHONHASHSEED": hashing}
        return subprocess.run(argv, env=os.environ | env, capture_output=True, check=True).stdout

    assert printed(1, "1") == printed(1, "2") != printed(2, "1")


def test_every_case_is_a_scenario(tmp_path):
    """One of each round is written and loaded. The rounds soon cover every fault."""
    rounds = rounds_of(FEATURES, 2 * len(TWISTS) + 3)
    for cases in rounds:
        (tmp_path / "a.yaml").write_text(scenario_text(Suspect(cases[0], STUCK), "a", "two\nlines"))
        (scenario,) = load_scenarios(tmp_path / "a.yaml")
        assert scenario.title.startswith("A pod kept out by ")
    assert {cases[0].twist for cases in rounds} == {"", *Steering(1, FEATURES).twists}
    assert {case.is_solitary for case in rounds[-1]} == {True}, "then variants are tried alone"


def test_any_two_rules_go_together():
    """No two objects of a draft have one name, whichever shapes its rules take."""
    random = Random(1)
    for first, second in product(RULES, [rule for rule in RULES if rule.plain]):
        for _ in range(0 if first is second else 40):
            draft = Draft(random)
            first.put_in_the_way(draft)
            if draft.nodes:
                second.put_in_the_way(draft)
            things = draft.things()
            assert len(set(map(identity, things))) == len(things), things


def test_only_declared_rules_are_used():
    assert {name for cases in rounds_of([], 20) for case in cases for name in features_of(case)} == set()


def test_an_open_question_is_no_case():
    """Whether a terminating pod still repels is not written down."""
    things = shunning("app")
    assert Case(things, [], DELETION).rules == ("anti-affinity",)
    things[1] |= {"merge": {"metadata": {"finalizers": ["sched.test/keep"]}}}
    assert Case(things, [], DELETION).rules == ()


def test_shrinking_keeps_only_what_the_symptom_needs():
    node, enemy, pod = shunning("app", "tier")
    things = [
        {"namespace": "red"},
        node | {"cpu": 4},
        {"node": "n2", "labels": {"zone": "b"}},
        enemy | {"labels": {"app": "a", "disk": "b"}},
        enemy | {"pod": "b", "nodeName": "n2"},
        pod | {"cpu": 1},
    ]

    async def recurs(case):
        return "two-terms" in Suspect(case, STUCK).name

    least = asyncio.run(shrink(Case(things, [], DELETION, twist="watch-cut"), recurs))
    assert (least.things, least.twist) == ([node, enemy, pod], "")


@pytest.mark.parametrize("needed", ["pod-deleted", "pod-replaced"])
def test_a_replacement_shrinks_to_a_deletion_if_that_will_do(needed):
    replacement = Change("pod-replaced", [*DELETION.steps, {"create": {"pod": "a", "nodeName": "n1"}}])

    async def recurs(case):
        return case.change.kind in (needed, "pod-replaced")

    assert asyncio.run(shrink(Case(shunning("app"), [], replacement), recurs)).change.kind == needed


def test_what_does_not_recur_is_dropped():
    async def recurs(_):
        return False

    assert asyncio.run(shrink(Case(shunning("app", "tier"), [], DELETION), recurs)) is None


def test_causes():
    """A deletion and a finish are one cause, and a bug that needs two terms hides none that needs one."""
    finish = Change("pod-finishes", [{"patch": {"pod": "a", "merge": {"status": {"phase": "Succeeded"}}}}])
    deleted, finished = (Suspect(Case(shunning("app"), [], change), STUCK) for change in (DELETION, finish))
    assert deleted.own_causes() & finished.causes()
    assert not Suspect(Case(shunning("app", "tier"), [], DELETION), STUCK).own_causes() & deleted.causes()


def test_a_missed_earlier_change_is_the_cause():
    """A pod that was deaf to a node's joining is no new bug for being deaf to its uncordoning."""
    things = [{"node": "n1", "cpu": 1}, {"pod": "p", "cpu": 2}]
    joined = Case(things, [], Change("node-joins", [{"create": {"node": "n2"}}]))
    closed = Change("node-joins", [{"create": {"node": "n2", "unschedulable": True}}])
    opened = Change(
        "node-uncordoned", [{"patch": {"node": "n2", "merge": {"spec": {"unschedulable": None}}}}]
    )
    later = Suspect(Case(things, [closed], opened), STUCK)
    assert Suspect(joined, STUCK).own_causes() & later.causes()
    assert later.own_causes() == {("cordon", "node-uncordoned")}


def test_an_option_of_spread_is_no_cause():
    def stuck(nodes, **option):
        spread = {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule", **option}
        spec = {"topologySpreadConstraints": [spread | {"labelSelector": {"matchLabels": {"app": "a"}}}]}
        node, peer, pod = shunning("app")
        pod |= {"labels": {"app": "a"}, "spec": spec}
        return Suspect(Case([node, *nodes, peer, pod], [], DELETION), STUCK).own_causes()

    closed = {"node": "n2", "labels": {"zone": "b"}, "unschedulable": True}
    assert stuck([], minDomains=2) == stuck([closed]) == {("spread", "pod-deleted")}


def test_one_change_crashes_once():
    """Whichever fault goes with it."""
    expired, outage = (
        Suspect(Case(shunning("app"), [], DELETION, twist), "no-crash")
        for twist in ("watch-expired", "outage")
    )
    assert expired.own_causes() & outage.causes()
    assert expired.title.endswith(", and nothing crashes")


def test_no_pod_is_put_on_a_node_that_never_exists():
    stray = Change("pod-replaced", [*DELETION.steps, {"create": {"pod": "a", "nodeName": "n2"}}])
    things = shunning("app")
    assert Case(things, [], stray).rules == ()
    assert Case([{"node": "n2", "unschedulable": True}, *things], [], stray).rules == ("anti-affinity",)
