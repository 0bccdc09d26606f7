"""The cases that a search generates, shrinks and writes. These tests need no cluster."""

import asyncio
import os
import subprocess
import sys
from itertools import product
from random import Random

import pytest

from pytest_schedtest.explore.builder import ClusterBuilder
from pytest_schedtest.explore.candidate import STUCK, CandidateBug
from pytest_schedtest.explore.case import GeneratedCase
from pytest_schedtest.explore.changes import PlannedChange
from pytest_schedtest.explore.cluster_model import kind_and_name
from pytest_schedtest.explore.faults import FAULTS
from pytest_schedtest.explore.planner import RoundPlanner
from pytest_schedtest.explore.rules import RULES
from pytest_schedtest.explore.scenario_file import features_of, scenario_text
from pytest_schedtest.explore.shrinking import shrink
from pytest_schedtest.scenario.loading import load_scenarios
from pytest_schedtest.target.features import FEATURES

pytestmark = pytest.mark.xdist_group("cases")

PRINT_ROUNDS = """
from pytest_schedtest.explore.planner import RoundPlanner
planner = RoundPlanner({seed}, ["pod-affinity"])
print([planner.next_round() for _ in range(3)])
"""
DELETION = PlannedChange("pod-deleted", [{"delete": {"pod": "a", "grace": 0}}])
ZONE = {"zone": "a"}


def rounds_of(features, count):
    planner = RoundPlanner(1, features)
    return [planner.next_round() for _ in range(count)]


def rule(kind, *keys):
    terms = [{"topologyKey": "zone", "labelSelector": {"matchLabels": {key: "a"}}} for key in keys]
    return {"affinity": {kind: {"requiredDuringSchedulingIgnoredDuringExecution": terms}}}


def anti_affinity_cluster(*keys):
    blocker = {"pod": "a", "nodeName": "n1", "labels": {"app": "a"}}
    return [{"node": "n1", "labels": ZONE}, blocker, {"pod": "p", "spec": rule("podAntiAffinity", *keys)}]


@pytest.mark.slow
def test_a_seed_alone_decides_the_cases():
    def printed(seed, hashing):
        argv, env = [sys.executable, "-c", PRINT_ROUNDS.format(seed=seed)], {"PYTHONHASHSEED": hashing}
        return subprocess.run(argv, env=os.environ | env, capture_output=True, check=True).stdout

    assert printed(1, "1") == printed(1, "2") != printed(2, "1")


@pytest.mark.slow
def test_every_case_is_a_scenario(tmp_path):
    """One of each round is written and loaded. The rounds soon cover every fault."""
    rounds = rounds_of(FEATURES, 2 * len(FAULTS) + 3)
    for cases in rounds:
        (tmp_path / "a.yaml").write_text(scenario_text(CandidateBug(cases[0], STUCK), "a", "two\nlines"))
        (scenario,) = load_scenarios(tmp_path / "a.yaml")
        assert scenario.title.startswith("A pod kept out by ")
    assert {cases[0].fault for cases in rounds} == {"", *RoundPlanner(1, FEATURES).faults}
    assert {case.must_run_alone for case in rounds[-1]} == {True}, "then variants are tried alone"


def test_any_two_rules_go_together():
    """No two generated objects have the same name, whichever variants the rules choose."""
    random = Random(1)
    for first, second in product(RULES, [rule for rule in RULES if rule.combinable]):
        for _ in range(0 if first is second else 40):
            builder = ClusterBuilder(random)
            first.generate(builder)
            if builder.nodes:
                second.generate(builder)
            objects = builder.objects()
            assert len(set(map(kind_and_name, objects))) == len(objects), objects


@pytest.mark.slow
def test_only_declared_rules_are_used():
    assert {name for cases in rounds_of([], 20) for case in cases for name in features_of(case)} == set()


def test_undocumented_behaviour_gives_no_case():
    """The documentation does not say whether anti-affinity counts a terminating pod."""
    objects = anti_affinity_cluster("app")
    assert GeneratedCase(objects, [], DELETION).rules == ("anti-affinity",)
    objects[1] |= {"merge": {"metadata": {"finalizers": ["sched.test/keep"]}}}
    assert GeneratedCase(objects, [], DELETION).rules == ()


def test_shrinking_keeps_only_what_the_symptom_needs():
    node, blocker, pod = anti_affinity_cluster("app", "tier")
    objects = [
        {"namespace": "red"},
        node | {"cpu": 4},
        {"node": "n2", "labels": {"zone": "b"}},
        blocker | {"labels": {"app": "a", "disk": "b"}},
        blocker | {"pod": "b", "nodeName": "n2"},
        pod | {"cpu": 1},
    ]

    async def recurs(case):
        return "two-terms" in CandidateBug(case, STUCK).name

    least = asyncio.run(shrink(GeneratedCase(objects, [], DELETION, fault="watch-cut"), recurs))
    assert (least.objects, least.fault) == ([node, blocker, pod], "")


@pytest.mark.parametrize("needed", ["pod-deleted", "pod-replaced"])
def test_a_replacement_shrinks_to_a_deletion_if_that_will_do(needed):
    replacement = PlannedChange("pod-replaced", [*DELETION.steps, {"create": {"pod": "a", "nodeName": "n1"}}])

    async def recurs(case):
        return case.change.kind in (needed, "pod-replaced")

    assert (
        asyncio.run(shrink(GeneratedCase(anti_affinity_cluster("app"), [], replacement), recurs)).change.kind
        == needed
    )


def test_what_does_not_recur_is_dropped():
    async def recurs(_):
        return False

    assert (
        asyncio.run(shrink(GeneratedCase(anti_affinity_cluster("app", "tier"), [], DELETION), recurs)) is None
    )


def test_causes():
    """A deletion and a finish are one cause, and a bug that needs two terms hides none that needs one."""
    finish = PlannedChange(
        "pod-finishes", [{"patch": {"pod": "a", "merge": {"status": {"phase": "Succeeded"}}}}]
    )
    deleted, finished = (
        CandidateBug(GeneratedCase(anti_affinity_cluster("app"), [], change), STUCK)
        for change in (DELETION, finish)
    )
    assert deleted.shrunk_causes() & finished.causes()
    assert (
        not CandidateBug(
            GeneratedCase(anti_affinity_cluster("app", "tier"), [], DELETION), STUCK
        ).shrunk_causes()
        & deleted.causes()
    )


def test_a_missed_earlier_change_is_the_cause():
    """If the scheduler missed that a node joined, missing its uncordoning too is not a new bug."""
    objects = [{"node": "n1", "cpu": 1}, {"pod": "p", "cpu": 2}]
    joined = GeneratedCase(objects, [], PlannedChange("node-joins", [{"create": {"node": "n2"}}]))
    closed = PlannedChange("node-joins", [{"create": {"node": "n2", "unschedulable": True}}])
    opened = PlannedChange(
        "node-uncordoned", [{"patch": {"node": "n2", "merge": {"spec": {"unschedulable": None}}}}]
    )
    later = CandidateBug(GeneratedCase(objects, [closed], opened), STUCK)
    assert CandidateBug(joined, STUCK).shrunk_causes() & later.causes()
    assert later.shrunk_causes() == {("cordon", "node-uncordoned")}


def test_an_option_of_spread_is_no_cause():
    def stuck(nodes, **option):
        spread = {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule", **option}
        spec = {"topologySpreadConstraints": [spread | {"labelSelector": {"matchLabels": {"app": "a"}}}]}
        node, peer, pod = anti_affinity_cluster("app")
        pod |= {"labels": {"app": "a"}, "spec": spec}
        return CandidateBug(GeneratedCase([node, *nodes, peer, pod], [], DELETION), STUCK).shrunk_causes()

    closed = {"node": "n2", "labels": {"zone": "b"}, "unschedulable": True}
    assert stuck([], minDomains=2) == stuck([closed]) == {("spread", "pod-deleted")}


def test_one_change_crashes_once():
    """Crashes on the same change share a cause, whichever fault goes with it."""
    expired, outage = (
        CandidateBug(GeneratedCase(anti_affinity_cluster("app"), [], DELETION, fault), "no-crash")
        for fault in ("watch-expired", "outage")
    )
    assert expired.shrunk_causes() & outage.causes()
    assert expired.title.endswith(", and nothing crashes")


def test_no_pod_is_put_on_a_node_that_never_exists():
    stray = PlannedChange("pod-replaced", [*DELETION.steps, {"create": {"pod": "a", "nodeName": "n2"}}])
    objects = anti_affinity_cluster("app")
    assert GeneratedCase(objects, [], stray).rules == ()
    assert GeneratedCase([{"node": "n2", "unschedulable": True}, *objects], [], stray).rules == (
        "anti-affinity",
    )
