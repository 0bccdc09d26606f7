"""The descheduler's two kinds of configuration file."""

import json
import re
import textwrap
from pathlib import Path

import pytest
from descheduled_objects import REQUIRED, decide, node, pod, several

from pytest_schedtest.bundled.descheduler.command import main
from pytest_schedtest.bundled.descheduler.config.args import LowUtilizationArgs, NodeTaintsArgs
from pytest_schedtest.bundled.descheduler.config.loading import read_settings

MANUAL = Path(__file__).parents[2] / "docs" / "descheduler.md"
OWN = "apiVersion: sched.test/v1\nkind: Descheduler\n"
POLICY = "apiVersion: descheduler/v1alpha2\nkind: DeschedulerPolicy\n"
LOW = {"thresholds": {"cpu": 30}, "targetThresholds": {"cpu": 70}}
SPREAD = "RemovePodsViolatingTopologySpreadConstraint"
NODES = [node("hot"), node("cold", cpu=99)]


def profile(name, args="{}", *, point="balance", evictor="{}"):
    """The strategy's name is on line 6, its args on 7, the evictor's on 8, and `enabled` on 9."""
    return POLICY + textwrap.dedent(f"""\
        profiles:
          - name: p
            pluginConfig: [{{name: {name},
              args: {args}}},
              {{name: DefaultEvictor, args: {evictor}}}]
            plugins: {{{point}: {{enabled: [{name}]}}}}
        """).replace("  - name: p\n", "  - name: p\n\n")


def low(evictor=None, **args):
    return profile("LowNodeUtilization", json.dumps(LOW | args), evictor=json.dumps(evictor or {}))


@pytest.fixture
def read(tmp_path):
    def settings(text):
        (tmp_path / "config.yaml").write_text(text)
        return read_settings(tmp_path / "config.yaml")

    return settings


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "one document"),
        ("kind: Descheduler", 1, "apiVersion is missing"),
        (POLICY.replace("alpha2", "alpha1"), 1, "'descheduler/v1alpha1' is not supported"),
        (OWN + "limit: {}", 3, "did you mean 'limits'"),
        (OWN + "limits: {perRound: -1}", 3, "perRound"),
        (OWN + "strategies: [duplicate]", 3, "did you mean 'duplicates'"),
        (OWN + "thresholds: {spare: {cpu: 80}, busy: {cpu: 70}}", 3, "cpu is higher in spare"),
        (OWN + "thresholds: {busy: {cpu: 70}}", 3, "the same resources"),
        (OWN + "thresholds: {busy: {cpus: 70}}", 3, "did you mean 'cpu'"),
        (OWN + "thresholds: {busy: {cpu: .nan}}", 3, ""),
        (OWN + "selectors: {nodes: 'a in (b'}", 3, "not a label selector"),
        (OWN + "selectors: {namespaces: {include: [a], exclude: [b]}}", 3, "not both"),
        (OWN + "selectors: {podLabels: {matchExpressions: [{key: a, operator: In}]}}", 3, "'values'"),
        (OWN + "window: {from: '25:00'}", 3, "not a time of day"),
        (OWN + "window: {from: '1:00', for: 0s}", 3, "window.for"),
        (OWN + "window: {from: '1:00', timeZone: Mars/Base}", 3, "unknown time zone"),
        (POLICY + "profiles: [{name: p}]", 3, "no strategy is enabled"),
        (
            POLICY + "profiles: [{plugins: {balance: {enabled: [LowNodeUtilization]}}}]",
            3,
            "no entry in pluginConfig",
        ),
        (
            low() + "metricsProviders: [{source: Prometheus}]",
            10,
            "metricsProviders: this descheduler does not",
        ),
        (profile("LowNodeLoad"), 6, "'LowNodeLoad' is not supported"),
        (profile("PodLifeTime", point="deschedule"), 7, "needs maxPodLifeTimeSeconds"),
        (profile("PodLifeTime", "{states: [Pendng]}", point="deschedule"), 7, "did you mean 'Pending'"),
        (profile("PodLifeTime", "{conditions: [{}]}", point="deschedule"), 7, "give a type"),
        (
            profile("RemovePodsHavingTooManyRestarts", point="deschedule"),
            7,
            "'podRestartThreshold' is missing",
        ),
        (profile(SPREAD, "{topologyBalanceNodeFit: false}"), 7, "false is not supported"),
        (profile("RemoveDuplicates", point="deschedule"), 9, "list it under plugins.balance"),
        (profile("RemoveDuplicates", "{excludeOwnerKind: [Job]}"), 7, "unknown key 'excludeOwnerKind'"),
        (profile("RemoveDuplicates", "[]"), 7, "a mapping"),
        (profile("LowNodeUtilization"), 7, "'thresholds' is missing"),
        (low(useDeviationThresholds=True), 7, "useDeviationThresholds"),
        (low(evictableNamespaces={"include": ["a"]}), 7, "only 'exclude'"),
        (
            low({"podProtections": {"extraEnabled": ["PodsWithoutPDB"]}}),
            8,
            "'PodsWithoutPDB' is not supported",
        ),
        (low({"priorityThreshold": {"name": "high"}}), 8, "priorityThreshold.name"),
        (low({"ignorePodsWithoutPDB": True}), 8, "ignorePodsWithoutPDB: this descheduler does not"),
        (
            profile("RemovePodsViolatingNodeAffinity", "{nodeAffinityType: [preferred]}", point="deschedule"),
            7,
            "'preferred' is not supported",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_mistake_is_refused_with_its_line(tmp_path, capsys, text, line, words):
    """The kubeconfig does not exist, so the file was refused before any cluster was looked for."""
    (tmp_path / "config.yaml").write_text(text)
    assert main([f"--config={tmp_path}/config.yaml", f"--kubeconfig={tmp_path}/none"]) == 2
    assert re.fullmatch(
        rf"schedtest descheduler: \S*config.yaml:{line}: .*\n", said := capsys.readouterr().err
    )
    assert words in said


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--config=absent.yaml", "absent.yaml"),
        ("--descheduling-interval=5", "with a unit"),
        ("--once", "can't use"),
        ("--leader-elect --once", "needs repeated rounds"),
        ("--leader-elect --leader-elect-lease-duration=1s", "longer than the next"),
    ],
)
def test_a_bad_option_is_refused(tmp_path, capsys, option, words):
    assert main([*option.split(), f"--kubeconfig={tmp_path}/none"]) == 2
    assert words in capsys.readouterr().err


def test_a_policys_unset_limit_is_none_and_zero_allows_nothing(read):
    pods = several(10, "hot")
    assert len(decide(NODES, pods, read(low()))) == 3
    for key in ("Total", "PerNode", "PerNamespace"):
        assert [len(decide(NODES, pods, read(f"{low()}maxNoOfPodsToEvict{key}: {n}"))) for n in (0, 1)] == [
            0,
            1,
        ]
    assert len(decide(NODES, pods, read(low(evictionLimits={"node": 2})))) == 2
    assert decide(NODES, pods, read(low(numberOfNodes=1))) == {}


@pytest.mark.parametrize(
    ("merge", "keeping", "freeing"),
    [
        ({"spec": {"volumes": [{"emptyDir": {}}]}}, {}, {"evictLocalStoragePods": True}),
        (
            {"metadata": {"ownerReferences": [{"kind": "DaemonSet", "uid": "d"}]}},
            {},
            {"podProtections": {"defaultDisabled": ["DaemonSetPods"]}},
        ),
        ({"spec": {"priority": 2_000_000_000}}, {}, {"evictSystemCriticalPods": True}),
        ({"spec": {"priority": 5}}, {"priorityThreshold": {"value": 5}}, {"priorityThreshold": {"value": 6}}),
        ({"status": {"startTime": "1970-01-01T00:00:00Z"}}, {"minPodAge": "48h"}, {"minPodAge": "1m"}),
        ({}, {"minReplicas": 2}, {"minReplicas": 1}),
        (
            {},
            {"labelSelector": {"matchLabels": {"app": "db"}}},
            {"labelSelector": {"matchLabels": {"app": "web"}}},
        ),
        (
            {"metadata": {"annotations": {"descheduler.alpha.kubernetes.io/prefer-no-eviction": ""}}},
            {"noEvictionPolicy": "Mandatory"},
            {},
        ),
    ],
)
def test_the_evictors_args_decide_what_is_protected(read, merge, keeping, freeing):
    pods = [pod("p", "hot", cpu=8, merge=merge)]
    moves = [decide(NODES, pods, read(low(args)), listed={"now": 3600}) for args in (keeping, freeing)]
    assert moves == [{}, {"p": "cold"}]


@pytest.mark.parametrize(
    ("args", "effect", "goes"),
    [
        ("{}", "NoSchedule", True),
        ("{}", "PreferNoSchedule", False),
        ("{includePreferNoSchedule: true}", "PreferNoSchedule", True),
        ("{excludedTaints: [k=v]}", "NoSchedule", False),
        ("{excludedTaints: [k=w]}", "NoSchedule", True),
        ("{includedTaints: [k]}", "NoSchedule", True),
        ("{includedTaints: [j]}", "NoSchedule", False),
        ("{namespaces: {exclude: [default]}}", "NoSchedule", False),
        ("{labelSelector: {matchLabels: {app: db}}}", "NoSchedule", False),
    ],
)
def test_the_taint_strategys_args(read, args, effect, goes):
    taints = [{"key": "k", "value": "v", "effect": effect}]
    nodes = [node("a", taints=taints), node("b", taints=taints), node("c")]
    settings = read(profile("RemovePodsViolatingNodeTaints", args, point="deschedule"))
    assert decide(nodes, [pod("p", "a")], settings) == ({"p": "c"} if goes else {})


def test_a_policys_affinity_strategy_leaves_a_bare_selector_alone(read):
    terms = [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["cold"]}]}]
    pods = [
        pod("affine", "hot", affinity={"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": terms}}}),
        pod("selecting", "hot", nodeSelector={"host": "cold"}),
    ]
    text = profile(
        "RemovePodsViolatingNodeAffinity", f"{{nodeAffinityType: [{REQUIRED}]}}", point="deschedule"
    )
    assert list(decide(NODES, pods, read(text))) == ["affine"]
    assert list(decide(NODES, pods, strategies=["node-affinity"])) == ["affine", "selecting"]


def test_excluded_owner_kinds_keep_their_duplicates(read):
    for kind, count in (("Job", 1), ("ReplicaSet", 0)):
        settings = read(profile("RemoveDuplicates", f"{{excludeOwnerKinds: [{kind}]}}"))
        assert len(decide(NODES, several(2, "hot"), settings)) == count


def test_deschedule_plugins_of_every_profile_come_first(read):
    taints = profile("RemovePodsViolatingNodeTaints", point="deschedule").partition("profiles:\n")[2]
    assert [type(found.args) for found in read(low() + taints).strategies] == [
        NodeTaintsArgs,
        LowUtilizationArgs,
    ]


def test_the_manuals_file_gives_the_defaults(read):
    assert read(re.search(r"```yaml\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]) == read_settings(None)
