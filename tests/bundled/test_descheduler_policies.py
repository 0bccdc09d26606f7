"""The plugins and flags of kubernetes-sigs/descheduler, as the bundled descheduler runs them."""

import json
from collections import Counter

import pytest
from descheduled_objects import REQUIRED, decide, node, pod, several

from pytest_schedtest.bundled.descheduler.command import settings_from
from pytest_schedtest.bundled.descheduler.config.args import STRATEGIES
from pytest_schedtest.bundled.descheduler.options import parse_options, warn_of_unused
from pytest_schedtest.bundled.election import LeaseConfig

HIGH = "HighNodeUtilization"
SPREAD = "RemovePodsViolatingTopologySpreadConstraint"
APART = "RemovePodsViolatingInterPodAntiAffinity"
TAINTS = "RemovePodsViolatingNodeTaints"
RESTARTS = "RemovePodsHavingTooManyRestarts"
TWO = [node("a"), node("b")]
NOW = {"now": 7200}
RETIRED = [{"key": "retired", "effect": "NoSchedule"}]


@pytest.fixture
def policy(tmp_path):
    """Enables each plugin that is named. One whose args are None gets no entry in pluginConfig."""

    def read(*flags, evictor=None, **plugins):
        entries = [{"name": name, "args": args} for name, args in plugins.items() if args is not None]
        enabled = {
            point: {"enabled": [name for name in plugins if STRATEGIES[name].point == point]}
            for point in ("balance", "deschedule")
        }
        profile = {
            "pluginConfig": [*entries, {"name": "DefaultEvictor", "args": evictor}],
            "plugins": enabled,
        }
        document = {"apiVersion": "descheduler/v1alpha2", "kind": "DeschedulerPolicy", "profiles": [profile]}
        (tmp_path / "policy.json").write_text(json.dumps(document))
        return settings_from(parse_options(["--policy-config-file", f"{tmp_path}/policy.json", *flags]))

    return read


def spreading(skew=1, when="DoNotSchedule", **more):
    constraint = {"topologyKey": "host", "labelSelector": {"matchLabels": {"app": "web"}}, "maxSkew": skew}
    return {"topologySpreadConstraints": [{**constraint, "whenUnsatisfiable": when, **more}]}


def anti_affinity_to(app, key="host"):
    term = {"topologyKey": key, "labelSelector": {"matchLabels": {"app": app}}}
    return {"affinity": {"podAntiAffinity": {REQUIRED: [term]}}}


def aged(name="p", *, created="00:00:00", owner="web", **status):
    """The tests run at 02:00:00."""
    merge = {"metadata": {"creationTimestamp": f"1970-01-01T{created}Z"}, "status": status}
    return pod(name, "a", owner=owner, merge=merge)


def test_flags_are_read_as_go_programs_read_them(policy):
    assert policy("--v", "3", "--dry-run=false", "--leader-elect=false", RemoveDuplicates=None).once
    assert not policy("-v=3", "--dry-run=false", RemoveDuplicates=None).dry_run
    assert policy("--dry-run", "--feature-gates=EvictionsInBackground=false", RemoveDuplicates=None).dry_run
    flags = ["--descheduling-interval", "168h", "--leader-elect=true", "--leader-elect-resource-lock=leases"]
    settings = policy(*flags, "--leader-elect-resource-name=mine", RemoveDuplicates=None)
    assert (settings.triggers.interval, settings.health_port) == (168 * 3600, 10258)
    assert settings.lease == LeaseConfig(
        key=("kube-system", "mine"), duration=137, renew_deadline=107, retry_period=26
    )
    assert policy(*flags, "--dry-run=true", RemoveDuplicates=None).lease is None


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("--feature-gates=EvictionsInBackground=true", "EvictionsInBackground is not supported"),
        ("--dry-run=maybe", "write true or false"),
        ("--max-pods-to-evict-per-node=1", "--max-pods-to-evict-per-node"),
    ],
)
def test_a_flag_that_would_change_the_evictions_is_refused(capsys, flag, words):
    with pytest.raises(SystemExit, match="2"):
        parse_options([flag])
    assert words in capsys.readouterr().err


def test_a_flag_without_effect_gets_a_warning(caplog):
    warn_of_unused(parse_options(["--disable-metrics", "--logging-format", "json"]))
    assert [message.split()[0] for message in caplog.messages] == ["--disable-metrics", "--logging-format"]


def test_without_node_fit_a_misfit_goes_though_it_fits_nowhere(policy):
    nodes, pods = [node("a", taints=RETIRED), node("b", cpu=1)], [pod("p", "a", cpu=2)]
    assert decide(nodes, pods, policy(**{TAINTS: None})) == {"p": None}
    assert decide(nodes, pods, policy(evictor={"nodeFit": True}, **{TAINTS: None})) == {}
    assert decide(nodes, pods, strategies=["node-taints"]) == {}
    assert decide(nodes[:1], pods, policy(**{TAINTS: None})) == {}
    assert decide(nodes, [pod("p", "a", nodeWishes="x")], policy(**{TAINTS: None})) == {}


def test_a_pod_that_went_nowhere_counts_for_no_later_plugin(policy):
    pods = [pod("big", "a", cpu=9, **anti_affinity_to("web")), pod("small", "a")]
    settings = policy(**{APART: None, "RemoveDuplicates": None, SPREAD: None})
    assert decide([node("a"), node("b", cpu=2)], pods, settings) == {"big": None}


def test_anti_affinity_takes_the_lowest_priority_and_only_pods_that_have_the_rule():
    nodes = [
        node("a", labels={"zone": "1"}),
        node("b", labels={"zone": "1"}),
        node("c", labels={"zone": "2"}),
    ]
    pods = [
        pod("high", "a", priority=2, **anti_affinity_to("web", "zone")),
        pod("low", "b", **anti_affinity_to("web", "zone")),
    ]
    assert decide(nodes, pods, strategies=["pod-anti-affinity"]) == {"low": "c"}
    assert decide(nodes, [pods[0], pod("plain", "b")], strategies=["pod-anti-affinity"]) == {"high": "c"}
    assert decide(nodes[:2], pods, strategies=["pod-anti-affinity"]) == {}


def test_the_emptiest_spare_node_is_emptied_first_while_there_is_room():
    pods = [*several(3, "a"), *several(2, "b"), pod("load", "c", cpu=7)]
    moves = decide([*TWO, node("c")], pods, strategies=["spare-nodes"])
    assert moves == {"b-0": "c", "b-1": "c", "a-0": "c"}
    assert decide([*TWO, node("c")], pods, strategies=["spare-nodes", "busy-nodes"]) == {}


@pytest.mark.parametrize(
    ("args", "gone"),
    [
        ({}, ["idle", "p"]),
        ({"evictionModes": ["OnlyThresholdingResources"]}, ["p"]),
        ({"numberOfNodes": 1}, []),
        ({"evictableNamespaces": {"exclude": ["default"]}}, []),
    ],
)
def test_high_node_utilizations_args(policy, args, gone):
    pods = [pod("idle", "a", cpu=0), pod("p", "a", cpu=2), pod("load", "b", cpu=3)]
    assert list(decide(TWO, pods, policy(**{HIGH: {"thresholds": {"cpu": 20, "pods": 20}, **args}}))) == gone


@pytest.mark.parametrize(
    ("before", "skew", "after"),
    [
        ((2, 1, 1), 1, (2, 1, 1)),
        ((3, 0, 0), 1, (1, 1, 1)),
        ((5, 5, 0), 1, (3, 3, 4)),
        ((4, 3, 0), 1, (2, 2, 3)),
        ((6, 0, 0), 3, (4, 1, 1)),
        ((4, 2, 0), 3, (3, 2, 1)),
    ],
)
def test_spread_is_restored_with_the_fewest_moves(before, skew, after):
    pods = [
        made
        for name, count in zip("abc", before, strict=True)
        for made in several(count, name, **spreading(skew))
    ]
    moves = decide([*TWO, node("c")], pods, strategies=["topology-spread"])
    counts = Counter(moves.get(made["metadata"]["name"], made["spec"]["nodeName"]) for made in pods)
    assert sorted(counts.values()) == sorted(after)
    assert (
        len(moves) == sum(abs(old - new) for old, new in zip(sorted(before), sorted(after), strict=True)) // 2
    )


def test_soft_constraints_count_only_if_asked_for(policy):
    pods = several(2, "a", **spreading(when="ScheduleAnyway"))
    assert decide(TWO, pods, policy(**{SPREAD: None})) == {}
    assert decide(TWO, pods, policy(**{SPREAD: {"constraints": ["ScheduleAnyway"]}})) == {"a-0": "b"}


def test_a_domain_that_can_take_no_pod_causes_no_eviction(policy):
    nodes, settings = (
        [*TWO, node("c", taints=RETIRED)],
        policy(**{SPREAD: {"constraints": ["ScheduleAnyway"]}}),
    )
    soft = spreading(when="ScheduleAnyway")
    assert decide(nodes, [*several(3, "a", **soft), *several(2, "b", **soft)], settings) == {}
    honouring = several(4, "a", **spreading(nodeTaintsPolicy="Honor"))
    assert decide(nodes, honouring, strategies=["topology-spread"]) == {"a-0": "b", "a-1": "b"}


def test_spread_passes_over_protected_and_refused_pods():
    pods = [pod("a", "a", priority=2_000_000_000, **spreading()), *several(2, "a", **spreading())]
    assert decide(TWO, pods, refused={"a-0"}, strategies=["topology-spread"]) == {"a-1": "b"}


WAITING = [{"name": "main", "restartCount": 2, "state": {"waiting": {"reason": "CrashLoopBackOff"}}}]
EXITED = [{"name": "main", "restartCount": 1, "state": {"terminated": {"reason": "Error", "exitCode": 3}}}]
DONE = [
    {
        "type": "Ready",
        "status": "False",
        "reason": "PodCompleted",
        "lastTransitionTime": "1970-01-01T01:00:00Z",
    }
]
INIT = {"includingInitContainers": True}


def lasting(seconds):
    return {"conditions": [{"reason": "PodCompleted", "minTimeSinceLastTransitionSeconds": seconds}]}


@pytest.mark.parametrize(
    ("plugin", "status", "evicting", "keeping"),
    [
        (
            RESTARTS,
            {"containerStatuses": WAITING + EXITED},
            {"podRestartThreshold": 3},
            {"podRestartThreshold": 4},
        ),
        (
            RESTARTS,
            {"initContainerStatuses": WAITING},
            {"podRestartThreshold": 2, **INIT},
            {"podRestartThreshold": 2},
        ),
        (
            RESTARTS,
            {"phase": "Pending", "containerStatuses": WAITING},
            {"podRestartThreshold": 1, "states": ["CrashLoopBackOff"]},
            {"podRestartThreshold": 1, "states": ["Running"]},
        ),
        ("PodLifeTime", {}, {"maxPodLifeTimeSeconds": 7199}, {"maxPodLifeTimeSeconds": 7200}),
        ("PodLifeTime", {"phase": "Succeeded"}, {"states": ["Succeeded"]}, {"states": ["Running"]}),
        (
            "PodLifeTime",
            {"initContainerStatuses": EXITED},
            {"states": ["Error"], **INIT},
            {"states": ["Error"]},
        ),
        ("PodLifeTime", {"containerStatuses": EXITED}, {"exitCodes": [3]}, {"exitCodes": [0]}),
        ("PodLifeTime", {"conditions": DONE}, lasting(3600), lasting(3601)),
        (
            "PodLifeTime",
            {},
            {"states": ["Running"], "ownerKinds": {"include": ["ReplicaSet"]}},
            {"states": ["Running"], "ownerKinds": {"exclude": ["ReplicaSet"]}},
        ),
        ("RemoveFailedPods", {"phase": "Failed"}, {}, {"minPodLifetimeSeconds": 7201}),
        ("RemoveFailedPods", {"phase": "Failed"}, {}, {"excludeOwnerKinds": ["ReplicaSet"]}),
        (
            "RemoveFailedPods",
            {"phase": "Failed", "reason": "OutOfcpu"},
            {"reasons": ["OutOfcpu"]},
            {"reasons": ["Error"]},
        ),
        (
            "RemoveFailedPods",
            {"phase": "Failed", "containerStatuses": EXITED},
            {"exitCodes": [3]},
            {"exitCodes": [1]},
        ),
    ],
)
def test_a_pods_own_state_decides(policy, plugin, status, evicting, keeping):
    found = [
        decide(TWO, [aged(**status)], policy(**{plugin: args}), listed=NOW) for args in (evicting, keeping)
    ]
    assert list(map(list, found)) == [["p"], []]


def test_the_oldest_pod_goes_first(policy):
    pods = [aged("newer", created="01:00:00"), aged("older")]
    assert list(decide(TWO, pods, policy(PodLifeTime={"maxPodLifeTimeSeconds": 1}), listed=NOW)) == [
        "older",
        "newer",
    ]


def test_a_failed_pod_goes_after_an_hour_and_an_ownerless_one_only_if_allowed(policy):
    pods = [
        aged("bare", owner=None, phase="Failed"),
        aged("new", created="01:30:00", phase="Failed"),
        aged("fine", phase="Succeeded"),
    ]
    assert decide(TWO, pods, policy(RemoveFailedPods=None), listed=NOW) == {}
    settings = policy(evictor={"evictFailedBarePods": True}, RemoveFailedPods=None)
    assert decide(TWO, pods, settings, listed=NOW) == {"bare": None}
