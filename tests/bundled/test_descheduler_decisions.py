"""What the descheduler decides, given a cluster as plain objects."""

import pytest
from descheduled_objects import REQUIRED, decide, node, pod, several

HOT_AND_COLD = [node("hot"), node("cold")]
RETIRED = node("old", taints=[{"key": "retired", "effect": "NoSchedule"}])
TERMINATING = {"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}}


def term(app, key):
    return {"topologyKey": key, "labelSelector": {"matchLabels": {"app": app}}}


def test_two_pods_go_by_default():
    assert len(decide(HOT_AND_COLD, several(10, "hot"), limits={})) == 2


def test_a_refusal_uses_up_neither_limit_nor_room():
    pods = several(4, "hot", cpu=2.5)
    moves = decide([node("hot"), node("cold", cpu=4)], pods, refused={"hot-0"}, limits={"perRound": 1})
    assert moves == {"hot-1": "cold"}


def test_no_move_makes_a_spare_node_busy():
    """Otherwise the next round would move the pod back."""
    assert decide(HOT_AND_COLD, [pod("big", "hot", cpu=8)]) == {}
    assert decide([node("hot"), node("cold", cpu=12)], [pod("big", "hot", cpu=8)]) == {"big": "cold"}


def test_a_pod_that_would_relieve_nothing_stays():
    pods = [pod("idle", "hot", cpu=0, priority=-1), *several(8, "hot")]
    assert list(decide(HOT_AND_COLD, pods)) == ["hot-0"]


def test_terminating_pods_are_no_load_but_keep_their_room():
    leaving = pod("leaving", "hot", cpu=3, merge=TERMINATING)
    assert decide(HOT_AND_COLD, [leaving, *several(7, "hot")]) == {}
    leaving = pod("leaving", "cold", cpu=9, merge=TERMINATING)
    assert len(decide(HOT_AND_COLD, [leaving, *several(10, "hot")])) == 1


@pytest.mark.parametrize(
    ("ranking", "order"),
    [
        (None, ["misfit", "twin-0", "replicated", "low", "high", "twin-1"]),
        (["low-priority"], ["low", "high", "twin-0", "replicated", "twin-1", "misfit"]),
    ],
)
def test_ranking(ranking, order):
    """Once a twin has gone, the other is no duplicate and has no ready replica."""
    pods = [
        pod("high", "hot", owner="high", priority=2),
        pod("low", "hot", owner="low", priority=1),
        pod("twin-0", "hot", owner="twin", priority=3),
        pod("twin-1", "hot", owner="twin", priority=5),
        pod("replicated", "hot", owner="pair", priority=4),
        pod("other", "cold", owner="pair"),
        pod("misfit", "hot", owner="misfit", priority=6, nodeSelector={"host": "cold"}),
        pod("ballast", "hot", owner=None, cpu=8),
    ]
    assert list(decide([node("hot"), node("cold", cpu=99)], pods, ranking=ranking)) == order


def test_selectors_of_pods_and_namespaces():
    pods = [*several(8, "hot"), pod("z", "hot", owner="db")]
    assert list(decide(HOT_AND_COLD, pods, selectors={"podLabels": {"matchLabels": {"app": "db"}}})) == ["z"]
    assert decide(HOT_AND_COLD, pods, selectors={"namespaces": {"include": ["other"]}}) == {}
    listed = {"namespaces": [{"metadata": {"name": "default", "labels": {"team": "a"}}}]}
    for team, count in (("a", 2), ("b", 0)):
        selectors = {"namespaceLabels": {"matchLabels": {"team": team}}}
        assert len(decide(HOT_AND_COLD, pods, listed=listed, selectors=selectors)) == count


def test_a_node_outside_the_selector_is_no_destination():
    assert decide(HOT_AND_COLD, several(10, "hot"), selectors={"nodes": "host in (hot, warm)"}) == {}


@pytest.mark.parametrize(
    "spec",
    [
        {"cpu": 6},
        {"containers": [{"name": "main", "ports": [{"containerPort": 80, "hostPort": 80}]}]},
        {"affinity": {"podAntiAffinity": {REQUIRED: [term("web", "host")]}}},
    ],
    ids=["room", "port", "anti-affinity"],
)
def test_what_is_promised_to_one_pod_is_not_promised_to_the_next(spec):
    moves = decide([RETIRED, node("a"), node("b")], several(3, "old", **spec), strategies=["node-taints"])
    assert moves == {"old-0": "a", "old-1": "b"}


def test_a_pod_does_not_repel_itself_from_its_own_zone():
    nodes = [node("hot", labels={"zone": "a"}), node("cold", labels={"zone": "a"})]
    shy = pod("shy", "hot", affinity={"podAntiAffinity": {REQUIRED: [term("web", "zone")]}})
    assert decide(nodes, [shy, pod("ballast", "hot", cpu=8, owner=None)]) == {"shy": "cold"}


def test_a_pod_stays_with_the_peer_that_it_needs():
    follower = pod("follower", "old", affinity={"podAffinity": {REQUIRED: [term("bare", "host")]}})
    for home, moves in (("old", {}), ("b", {"follower": "b"})):
        pods = [follower, pod("peer", home, owner=None)]
        assert decide([RETIRED, node("a"), node("b")], pods, strategies=["node-taints"]) == moves


@pytest.mark.parametrize(
    ("volume", "mode", "users", "moved"),
    [
        ("disk", "ReadWriteOnce", 1, 1),
        ("missing", "ReadWriteOnce", 1, 0),
        (None, "ReadWriteOnce", 1, 0),
        ("disk", "ReadWriteOnce", 2, 0),
        ("disk", "ReadWriteMany", 2, 2),
        ("far", "ReadWriteOnce", 1, 0),
    ],
)
def test_a_pod_with_a_claim_goes_only_if_its_volume_can_follow(volume, mode, users, moved):
    claim = {
        "metadata": {"namespace": "default", "name": "c"},
        "spec": {"volumeName": volume, "accessModes": [mode]},
    }
    far = {"metadata": {"name": "far", "labels": {"topology.kubernetes.io/zone": "far"}}}
    listed = {"claims": [claim], "volumes": [{"metadata": {"name": "disk"}}, far]}
    pods = several(users, "old", volumes=[{"name": "v", "persistentVolumeClaim": {"claimName": "c"}}])
    assert len(decide([RETIRED, node("a")], pods, listed=listed, strategies=["node-taints"])) == moved


def test_duplicates_are_spread_to_their_share():
    moves = decide([node("a"), node("b"), node("c")], several(7, "a"), strategies=["duplicates"])
    assert list(moves.values()) == ["b", "b", "b", "c"]


def test_duplicates_do_not_make_a_node_busy_if_that_would_be_undone():
    pods = [*several(2, "hot"), pod("load", "cold", cpu=7, owner=None)]
    assert len(decide(HOT_AND_COLD, pods, strategies=["duplicates"])) == 1
    assert decide(HOT_AND_COLD, pods, strategies=["duplicates", "busy-nodes"]) == {}


def test_strategies_share_the_limits_and_ask_once_for_a_pod():
    strategies = ["node-taints", "duplicates", "busy-nodes"]
    nodes, pods = [RETIRED, node("a", cpu=99)], several(10, "old")
    assert len(decide(nodes, pods, strategies=strategies, limits={"perRound": 4})) == 4
    assert len(decide(nodes, pods, strategies=strategies, limits={"perRound": 99, "perNode": 11})) == 10
