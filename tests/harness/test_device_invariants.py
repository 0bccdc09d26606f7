"""The invariants about devices blame a component only for what it must have known."""

from itertools import count

import pytest

from pytest_schedtest.harness.checks.devices import find_bind_without_devices, find_double_allocation
from pytest_schedtest.harness.state.event_log import EventLog
from pytest_schedtest.kube.devices import RESOURCE_CLAIMS, RESOURCE_SLICES
from pytest_schedtest.kube.objects import merge_patch
from pytest_schedtest.kube.resources import NODES, PODS
from pytest_schedtest.proxy.delivery import Change
from pytest_schedtest.proxy.transport.calls import Call

RESULT = {"request": "r", "driver": "d", "pool": "p", "device": "d0"}
RESERVED = [{"resource": "pods", "name": "p", "uid": "p"}]
IN_RACK = {"nodeSelectorTerms": [{"matchExpressions": [{"key": "rack", "operator": "In", "values": ["a"]}]}]}


class History:
    """Builds an event log, one write at a time."""

    def __init__(self):
        self.log = EventLog(is_foreign=lambda _: False)
        self._objects, self._versions = {}, count(1)

    def write(self, resource, name, *, told=None, **parts):
        """With `told`, a component made the write and got that status."""
        version, namespace = next(self._versions), "ns" if resource.namespaced else ""
        metadata = {"name": name, "namespace": namespace, "uid": name, "resourceVersion": str(version)}
        old = self._objects.get((resource, name))
        new = merge_patch(
            merge_patch(old or {"spec": {}}, parts), {"kind": resource.kind, "metadata": metadata}
        )
        self._objects[resource, name] = new
        self.log.on_change(Change(resource.id, old, new, version))
        if told:
            verb, subresource = ("create", "binding") if resource == PODS else ("patch", "status")
            call = Call("scheduler", verb, "", *resource.id, subresource, namespace, name, version=version)
            call.outcome, call.status = 200, told
            self.log.history.calls.append(call)
            self.log.pod_writes[call.key][call] = None

    def allocate(self, name, *results, told=200, **more):
        self.write(
            RESOURCE_CLAIMS,
            name,
            told=told,
            status={"allocation": {"devices": {"results": list(results)}}, **more},
        )


@pytest.mark.parametrize(
    ("first", "told", "second", "is_double"),
    [
        (RESULT, 200, RESULT, True),
        (RESULT, 504, RESULT, False),
        (RESULT, None, RESULT, False),
        (RESULT, 200, RESULT | {"pool": "other"}, False),
        (RESULT | {"shareID": "1"}, 200, RESULT | {"shareID": "2"}, False),
        (RESULT, 200, RESULT | {"request": "admin"}, False),
    ],
)
def test_two_claims(first, told, second, is_double):
    history = History()
    history.write(
        RESOURCE_CLAIMS, "b", spec={"devices": {"requests": [{"name": "admin", "adminAccess": True}]}}
    )
    history.allocate("a", first, told=told)
    history.allocate("b", second)
    assert len(list(find_double_allocation(history.log))) == is_double


def test_a_freed_device_may_be_allocated_again_but_only_once():
    history = History()
    history.allocate("a", RESULT)
    history.write(RESOURCE_CLAIMS, "a", status={"allocation": None})
    history.allocate("b", RESULT, RESULT)
    [violation] = find_double_allocation(history.log)
    assert violation.happened == "scheduler allocated d/p/d0 to the claim b twice"


@pytest.mark.parametrize(
    ("status", "where", "problem"),
    [
        ({"reservedFor": RESERVED}, {"nodeName": "n1"}, ""),
        ({"reservedFor": RESERVED}, {"nodeSelector": IN_RACK}, ""),
        ({"allocation": None}, {"nodeName": "n1"}, "was not allocated"),
        ({}, {"nodeName": "n1"}, "was not reserved for it"),
        ({"reservedFor": RESERVED}, {"nodeName": "n2"}, "had devices that this node can't reach"),
    ],
)
def test_bind(status, where, problem):
    """The node was in the rack once, and what is written to the claim after the bind is no excuse."""
    history = History()
    history.write(NODES, "n1", metadata={"labels": {"rack": "a"}})
    history.write(NODES, "n1", metadata={"labels": None})
    history.write(
        RESOURCE_SLICES,
        "s",
        spec={"driver": "d", "pool": {"name": "p"}, "devices": [{"name": "d0"}], **where},
    )
    history.write(PODS, "p", spec={"resourceClaims": [{"name": "a", "resourceClaimName": "c"}]})
    history.allocate("c", RESULT, **status)
    history.write(PODS, "p", told=201, spec={"nodeName": "n1"})
    history.allocate("c", RESULT, reservedFor=RESERVED)
    found = [violation.happened for violation in find_bind_without_devices(history.log, [])]
    assert found == [f"scheduler bound pod p to n1, although the claim c {problem}"] * bool(problem)


def test_somebody_elses_allocation_may_be_trusted():
    """It names no nodes, so the scheduler need not look up where its device is."""
    history = History()
    history.write(NODES, "n1")
    history.write(
        RESOURCE_SLICES,
        "s",
        spec={"driver": "d", "pool": {"name": "p"}, "devices": [{"name": "d0"}], "nodeName": "n2"},
    )
    history.write(PODS, "p", spec={"resourceClaims": [{"name": "a", "resourceClaimName": "c"}]})
    history.allocate("c", RESULT, told=None)
    history.write(RESOURCE_CLAIMS, "c", told=200, status={"reservedFor": RESERVED})
    history.write(PODS, "p", told=201, spec={"nodeName": "n1"})
    assert list(find_bind_without_devices(history.log, [])) == []
