"""Checks that every scenario can fail, by running it on a bundled component with one defect.

A quick selection runs by default, and everything with SCHEDTEST_ALL_MUTANTS=1.
"""

import json
import os
import re
from pathlib import Path
from unittest import mock

import pytest
from mutation import load_mutants

import pytest_schedtest
from pytest_schedtest.files.shipped import SUITES, TARGETS, suite_names
from pytest_schedtest.scenario.loading import load_scenarios
from pytest_schedtest.target.loading import load_target

MUTANTS = load_mutants()
SHARD_SIZE = 20
SHARDS = {
    f"{suite}-{start // SHARD_SIZE}": group[start : start + SHARD_SIZE]
    for suite in suite_names()
    for group in [[mutant for mutant in MUTANTS.values() if mutant.suite == suite]]
    for start in range(0, len(group), SHARD_SIZE)
}

# A mutant, a test that must fail on it, and any that must pass.
QUICK = [
    ("first-gate-removal-frees", "gating-partial-removal[first-goes-first]", "gating-one-gate"),
    ("gated-pod-preempts", "gating-preempts-nothing"),
    ("uncordoning-unheard", "requeue-node-uncordoned", "requeue-taint-lifted[removed]"),
    ("node-update-wakes-all", "requeue-heartbeat-wakes-nobody"),
    ("held-pod-uncounted", "permit-capacity-stays-reserved[cpu]", "permit-held-until-allowed"),
    ("one-answer-allows-all", "permit-allowed-alone"),
    ("failed-bind-leaks", "bind-failure-leaks-nothing[cpu]"),
    ("binding-pod-uncounted", "bind-slow-bind-keeps-its-room"),
    ("overhead-ignored", "placement-overhead", "placement-resource-fit[cpu]"),
    ("others-anti-affinity-ignored", "placement-anti-affinity-of-others"),
    ("preemption-policy-ignored", "preemption-policy-never"),
    ("nomination-holds-nothing", "preemption-nomination-holds-room[same-process]"),
    ("listed-gates-ignored", "recovery-gates-still-hold"),
    ("relist-drops-deletions", "recovery-node-gone-in-gap"),
    ("planned-devices-uncounted", "devices-slow-write-keeps-its-device[write-held]", "devices-basic"),
    ("only-the-spec-counts", "resize-shrinking-pod-keeps-its-room[allocated]"),
    ("nothing-reserved", "throttling-burst[cluster]", "throttling-count-reached[cluster]"),
    ("gang-only-sum-checked", "gang-one-short[room-in-pieces]", "gang-basic"),
    ("queue-charges-only-bound-pods", "quota-slow-bind[request-held]", "quota-basic"),
    ("no-replicas-count-as-ready", "operator-ready-needs-a-replica", "operator-objects-belong-together"),
    ("daemon-evicted", "eviction-protected-pods[daemon-set]", "eviction-protected-pods[host-path]"),
]

# The bundled scheduler lacks these features. Their mutant is kube-scheduler with one gate off.
WITHOUT_GATE = {
    "DRADeviceTaints": ["devices-taints", "devices-taint-removal-wakes", "devices-taint-rule"],
    "DRAPartitionableDevices": ["devices-partitions"],
    "DRAConsumableCapacity": ["devices-capacity-is-shared", "devices-capacity-mid-allocation"],
    "DRAExtendedResource": ["devices-extended-resource", "devices-extended-resource-wakes"],
    "DRADeviceBindingConditions": ["devices-binding-conditions"],
}


@pytest.fixture(scope="module")
def built_in():
    """Each test of the suites, as `id` or `id[case]`, with its file."""
    return {
        f"{scenario.id}[{case.name}]" if case.name else scenario.id: path.relative_to(SUITES).as_posix()
        for suite in suite_names()
        for path in sorted((SUITES / suite).glob("*.sched.yaml"))
        for scenario in load_scenarios(path)
        for case in scenario.cases
    }


def id_of(test):
    return test.partition("[")[0]


def named_by(mutant, built_in):
    return [test for test in built_in if test in mutant.fails or id_of(test) in mutant.fails]


def name_on(mutant, test):
    """What pytest calls a test on a mutant's target."""
    return f"{test[:-1]}-{mutant}]" if "[" in test else f"{test}[{mutant}]"


def target_file(mutant, failing, tracebacks):
    """Listing the tests as known issues spares each failure the restart that would diagnose it."""
    component = MUTANTS[mutant].component
    command = load_target("bundled", TARGETS).components[component].command
    options = [word for word in command if word.startswith("--")]
    launcher = Path(__file__).with_name("launch_mutant.py")
    return json.dumps(
        {
            "apiVersion": "sched.test/v1",
            "kind": "Target",
            "extends": "bundled",
            "components": {
                component: {
                    "command": [
                        "${python}",
                        str(launcher),
                        MUTANTS[mutant].apply.__module__,
                        mutant,
                        str(tracebacks),
                        *options,
                    ],
                    # A mutant must fail for its defect, and not because RBAC refuses what it does.
                    "serviceAccount": None,
                }
            },
            "knownIssues": dict.fromkeys(failing, "mutant"),
        }
    )


@pytest.fixture
def surprises(judge, built_in, tmp_path):
    """Runs `{mutant: (failing, passing)}` on one control plane, and says what went otherwise."""

    def run(plan):
        files = {
            f"{mutant}.yaml": target_file(mutant, failing, tmp_path / f"{mutant}.log")
            for mutant, (failing, _) in plan.items()
        }
        wanted = [
            (test, name_on(mutant, test), outcome)
            for mutant, (failing, passing) in plan.items()
            for outcome, tests in (("passed", passing), ("xfailed", failing))
            for test in tests
        ]
        ids = [f"schedtest/suites/{built_in[test]}::{name}" for test, name, _ in wanted]
        report = judge(*(f"--schedtest-target={file}" for file in files), *ids, files=files)
        found = [f"{path.stem} raised:\n{path.read_text()}" for path in tmp_path.glob("*.log")]
        for _, name, outcome in wanted:
            result = report[name]
            # A mutant that crashes or falls silent fails any scenario, whatever that is about.
            is_broken = re.search(r"crashed| hung;", result.text)
            if result.outcome != outcome or is_broken:
                found.append(f"{name} {result.outcome}: {result.text}")
        return "\n\n".join(found)

    return run


def test_every_scenario_is_failed_by_something(built_in):
    """Each is named by a mutant, or is a known issue of some release of kube-scheduler."""
    named = [name for mutant in MUTANTS.values() for name in mutant.fails]
    named += [name for names in WITHOUT_GATE.values() for name in names]
    named += load_target("kube-scheduler", TARGETS).known_issues
    assert set(map(id_of, built_in)) - set(map(id_of, named)) == set()


def test_every_mutant_is_described(built_in):
    """There are at least 40, each with one line about its defect and with scenarios that exist."""
    assert len(MUTANTS) >= 40
    known = {*built_in, *map(id_of, built_in)}
    for mutant in MUTANTS.values():
        assert len(mutant.defect.splitlines()) == 1, mutant.name
        assert mutant.fails, mutant.name
        assert set(mutant.fails) - known == set(), mutant.name


def test_every_patch_applies():
    """All that the mutants replace is still part of the product."""
    for mutant in MUTANTS.values():
        try:
            mutant.apply()
        finally:
            mock.patch.stopall()


def test_every_private_name_exists():
    """Most mutants run only in `tox -e mutants`, so a renamed attribute would otherwise show late."""

    def private_names(files):
        return {name for file in files for name in re.findall(r"\.(_[a-z]\w*)", file.read_text("utf-8"))}

    used = private_names(Path(__file__).parent.glob("defects_*.py"))
    assert used - private_names(Path(pytest_schedtest.__file__).parent.rglob("*.py")) == set()


def test_quick_selection_is_sound(built_in):
    """It has every suite, and asks of a mutant only what that declares."""
    assert {test.partition("-")[0] for _, test, *_ in QUICK} == set(suite_names())
    for mutant, test, *_ in QUICK:
        assert test in named_by(MUTANTS[mutant], built_in)


def test_quick_selection(surprises):
    """A few mutants of each suite fail a test about their defect, and pass one about something else."""
    found = surprises({mutant: ([failing], passing) for mutant, failing, *passing in QUICK})
    assert not found, found


@pytest.mark.skipif(os.environ.get("SCHEDTEST_ALL_MUTANTS") != "1", reason="set SCHEDTEST_ALL_MUTANTS=1")
@pytest.mark.parametrize("shard", SHARDS)
def test_all_mutants(surprises, built_in, shard):
    """Every mutant fails every test that it names."""
    found = surprises({mutant.name: (named_by(mutant, built_in), []) for mutant in SHARDS[shard]})
    assert not found, found


@pytest.mark.skipif(os.environ.get("SCHEDTEST_ALL_MUTANTS") != "1", reason="set SCHEDTEST_ALL_MUTANTS=1")
@pytest.mark.parametrize("gate", WITHOUT_GATE)
def test_without_a_gate(judge, built_in, gate):
    """The API server has the feature, and the scheduler does not."""
    command = load_target("kube-scheduler", TARGETS).components["scheduler"].command
    target = {
        "apiVersion": "sched.test/v1",
        "kind": "Target",
        "extends": "kube-scheduler",
        "components": {"scheduler": {"command": [*command, f"--feature-gates={gate}=false"]}},
        "knownIssues": dict.fromkeys(WITHOUT_GATE[gate], "mutant"),
    }
    files = {f"schedtest/suites/{built_in[test]}" for test in built_in if id_of(test) in WITHOUT_GATE[gate]}
    report = judge("--schedtest-target=off.yaml", *sorted(files), files={"off.yaml": json.dumps(target)})
    assert {result.outcome for result in report.results.values()} == {"xfailed"}, report.output
