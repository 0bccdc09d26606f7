"""Volume limits, nominated pods and unknown fields in the descheduler's fit check."""

import pytest
from descheduled_objects import REQUIRED, decide, node, pod, several

NODES = [node("old", taints=[{"key": "retired", "effect": "NoSchedule"}]), node("new")]
PORT = {"containers": [{"name": "main", "ports": [{"containerPort": 80, "hostPort": 80}]}]}


def moves(pods, **listed):
    return decide(NODES, pods, listed=listed, strategies=["node-taints"])


def nominee(name="nominee", to="new", **keywords):
    return pod(name, "", owner="db", **keywords) | {"status": {"phase": "Pending", "nominatedNodeName": to}}


def anti_affinity_to(app):
    term = {"topologyKey": "host", "labelSelector": {"matchLabels": {"app": app}}}
    return {"affinity": {"podAntiAffinity": {REQUIRED: [term]}}}


def using(*claims):
    return {"volumes": [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in claims]}


def storage(limit, driver="disk"):
    """The claims a to c are bound to volumes of the driver `disk`, and the claim `unbound` will be."""
    specs = {name: {"volumeName": name, "accessModes": ["ReadWriteMany"]} for name in "abc"}
    specs["unbound"] = {"storageClassName": "fast"}
    drivers = [{"name": driver, "allocatable": {"count": limit}}]
    return {
        "claims": [
            {"metadata": {"namespace": "default", "name": n, "uid": n}, "spec": s} for n, s in specs.items()
        ],
        "volumes": [
            {"metadata": {"name": n}, "spec": {"csi": {"driver": "disk", "volumeHandle": n}}} for n in "abc"
        ],
        "storage_classes": [{"metadata": {"name": "fast"}, "provisioner": "disk"}],
        "csi_nodes": [{"metadata": {"name": "new"}, "spec": {"drivers": drivers}}],
    }


@pytest.mark.parametrize(
    ("wanted", "present", "needed"),
    [("a", "", 1), ("a", "b", 2), ("ab", "c", 3), ("ab", "b", 2), ("a", "ab", 0), ("a", ["unbound"], 2)],
)
def test_a_node_needs_a_slot_for_each_volume_that_it_lacks(wanted, present, needed):
    pods = [pod("p", "old", **using(*wanted)), *several(2, "new", **using(*present))]
    fitting = [limit for limit in range(4) if moves(pods, **storage(limit))]
    assert fitting == list(range(needed, 4))


def test_another_drivers_limit_does_not_count():
    assert moves([pod("p", "old", **using("a"))], **storage(0, "other")) == {"p": "new"}


def test_a_slot_is_taken_by_an_attachment_a_nominee_or_an_earlier_move():
    mover = pod("p", "old", **using("a"))
    attachment = {"spec": {"nodeName": "new", "source": {"persistentVolumeName": "b"}}}
    assert moves([mover], attachments=[attachment], **storage(1)) == {}
    assert moves([mover, nominee(**using("b"))], **storage(1)) == {}
    assert moves([mover, pod("q", "old", **using("b"))], **storage(1)) == {"p": "new"}


@pytest.mark.parametrize(
    ("mover", "held"),
    [({"cpu": 3}, {"cpu": 8}), (PORT, PORT), (anti_affinity_to("db"), {}), ({}, anti_affinity_to("web"))],
    ids=["room", "port", "own-anti-affinity", "nominees-anti-affinity"],
)
def test_a_nominated_pod_holds_its_place(mover, held):
    assert moves([pod("p", "old", **mover), nominee(**held)]) == {}
    for elsewhere in ("", "old", "gone"):
        assert moves([pod("p", "old", **mover), nominee(to=elsewhere, **held)]) == {"p": "new"}


def test_a_bound_pods_stale_nomination_holds_nothing():
    bound = pod("bound", "old", cpu=9, owner=None, merge={"status": {"nominatedNodeName": "new"}})
    assert moves([pod("p", "old", cpu=3), bound]) == {"p": "new"}


def test_no_move_makes_a_node_busy_once_its_nominee_arrives():
    assert len(decide([node("hot"), node("new")], [*several(10, "hot"), nominee(cpu=6)])) == 1


@pytest.mark.parametrize(
    ("operator", "value", "goes"),
    [("Gt", "900", False), ("Lt", "990", False), ("Gt", "950", True), ("Lt", "950", True)],
)
def test_a_pod_that_tolerates_its_node_by_comparison_stays(operator, value, goes):
    nodes = [node("a", taints=[{"key": "sla", "value": "950", "effect": "NoSchedule"}]), node("b")]
    pods = [pod("p", "a", tolerations=[{"key": "sla", "operator": operator, "value": value}])]
    assert decide(nodes, pods, strategies=["node-taints"]) == ({"p": "b"} if goes else {})


@pytest.mark.parametrize(
    ("spec", "field"),
    [
        ({"tolerations": [{"key": "retired", "operator": "Near", "value": "x"}]}, "operator=Near"),
        ({"resourceClaims": [{"name": "gpu"}]}, "spec.resourceClaims"),
        ({"nodeWishes": {"rack": "a"}}, "spec.nodeWishes"),
        (
            {
                "affinity": {
                    "nodeAffinity": {
                        REQUIRED: {
                            "nodeSelectorTerms": [
                                {"matchExpressions": [{"key": "host", "operator": "Like", "values": ["n"]}]}
                            ]
                        }
                    }
                }
            },
            "operator=Like",
        ),
    ],
)
def test_a_pod_with_a_field_that_is_not_understood_stays_and_is_reported_once(caplog, spec, field):
    pods = [pod("odd", "old", cpu=8, **spec), pod("plain", "old")]
    nodes = [NODES[0], node("new", cpu=99)]
    assert decide(nodes, pods, strategies=["node-affinity", "node-taints", "busy-nodes"]) == {"plain": "new"}
    [said] = caplog.messages
    assert said.startswith("pod default/odd stays")
    assert field in said
