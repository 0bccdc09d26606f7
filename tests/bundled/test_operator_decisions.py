"""What the operator decides without a cluster: the order of operands, drift, the image and the status."""

import asyncio

import pytest

from pytest_schedtest.bundled.operator.drift import digest, matches
from pytest_schedtest.bundled.operator.operands import Operand, OperandGraph, ReconcileResult, Requeue
from pytest_schedtest.bundled.operator.resource import DesiredScheduler, official_image
from pytest_schedtest.bundled.operator.status import status_of
from pytest_schedtest.bundled.operator.store import NameTakenError
from pytest_schedtest.kube.errors import ApiError, KubeError
from pytest_schedtest.kube.objects import condition_of

LONG_AGO = "2020-01-01T00:00:00Z"


def operand(name, *, changes=False, fails=False, ready=True, **rules):
    """Returns an operand whose actions append its name to the list that they are given."""

    async def act(log):
        log.append(name)
        if fails:
            raise KubeError(name)
        return changes

    return {name: Operand(ensure=act, delete=act, is_ready=lambda _: ready, **rules)}


def one_pass(operands, action="ensure"):
    log = []
    return log, asyncio.run(getattr(OperandGraph(operands), action)(log))


def test_requirements_come_first():
    """Making and cleaning up each follow their own requirements, not the order of declaration."""
    operands = (
        operand("c", requires=("b",), cleanup_requires=("a",))
        | operand("b", requires=("a",))
        | operand("a", cleanup_requires=("b",))
    )
    assert one_pass(operands) == (["a", "b", "c"], ReconcileResult())
    assert one_pass(operands, "clean_up") == (["b", "a", "c"], ReconcileResult())


@pytest.mark.parametrize(("trouble", "failed"), [({"fails": True}, {"a"}), ({"ready": False}, set())])
def test_trouble_holds_back_only_dependants(trouble, failed):
    """Operands that require it through another one are held back too."""
    chain = operand("a", **trouble) | operand("b", requires=("a",)) | operand("c", requires=("b",))
    log, result = one_pass(chain | operand("other"))
    assert log == ["a", "other"]
    assert (result.unready, set(result.errors)) == ({"a", "b", "c"}, failed)


def test_failure_ends_clean_up():
    log, result = one_pass(operand("a", fails=True) | operand("b", cleanup_requires=("a",)), "clean_up")
    assert (log, set(result.errors)) == (["a"], {"a"})


@pytest.mark.parametrize("rule", ["requires", "cleanup_requires"])
@pytest.mark.parametrize(
    ("needed", "words"), [("z", "no operand is named z"), ("b", "cycle"), ("a", "cycle")]
)
def test_impossible_requirements(rule, needed, words):
    """They are refused before any pass."""
    with pytest.raises(ValueError, match=words):
        OperandGraph(operand("a", **{rule: (needed,)}) | operand("b", **{rule: ("a",)}))


@pytest.mark.parametrize(
    ("requeue", "changes", "again"),
    [(Requeue.ON_CHANGE, True, True), (Requeue.ON_CHANGE, False, False), (Requeue.ON_ERROR, True, False)],
)
def test_requeue_strategy(requeue, changes, again):
    """Only a change under ON_CHANGE ends the pass and asks for another."""
    log, result = one_pass(operand("a", requeue=requeue, changes=changes) | operand("b", requires=("a",)))
    assert (log, result.requeue) == (["a"] if again else ["a", "b"], again)


@pytest.mark.parametrize(
    ("wanted", "found", "is_right"),
    [
        ({"a": 1}, {"a": 1, "default": 2}, True),
        ({"a": 1}, {"a": 2}, False),
        ({"a": {"b": 1}}, {}, False),
        ({"a": 1}, None, False),
        (
            {"requests": {"cpu": "1500m", "memory": "1024Mi"}},
            {"requests": {"cpu": "1.5", "memory": "1Gi"}},
            True,
        ),
        ({"limits": {"cpu": 2}}, {"limits": {"cpu": "2"}}, True),
        ({"limits": {"cpu": 2}}, {"limits": {"cpu": "3"}}, False),
        ({"limits": {"cpu": 2}}, {"limits": {"memory": "2"}}, False),
        ({"labels": {"v": "1.10"}}, {"labels": {"v": "1.1"}}, False),
        ({"containers": [{"name": "a"}]}, {"containers": [{"name": "sidecar"}, {"name": "a", "b": 1}]}, True),
        ({"containers": [{"name": "a"}]}, {"containers": [{"name": "sidecar"}]}, False),
        ({"args": ["a", "b"]}, {"args": ["b", "a"]}, False),
        ({"subjects": [{"name": "a"}]}, {"subjects": [{"name": "a"}, {"name": "intruder"}]}, False),
    ],
)
def test_drift(wanted, found, is_right):
    """Defaults, sidecars and respelled quantities are no drift. Anything added to a list of ours is."""
    assert matches(wanted, found) is is_right


def test_digest_ignores_key_order():
    assert digest({"a": 1, "b": 2}) == digest({"b": 2, "a": 1}) != digest({"a": 2, "b": 1})


@pytest.mark.parametrize("suffix", ["", "-eks-1552ad0", "-gke.1023000", "+k3s1", "+rke2r1"])
def test_official_image(suffix):
    assert official_image(f"v1.30.2{suffix}") == "registry.k8s.io/kube-scheduler:v1.30.2"


def ready_after(result, *, available):
    """The Ready condition of a resource that had long been ready."""
    before = {"type": "Ready", "status": "True", "lastTransitionTime": LONG_AGO}
    obj = {"metadata": {"generation": 1}, "status": {"conditions": [before]}}
    return condition_of(
        {"status": status_of(obj, DesiredScheduler(("a", "b"), {}), result, available=available)}, "Ready"
    )


@pytest.mark.parametrize(
    ("error", "reason"),
    [
        (ApiError(422, {}), "InvalidSpec"),
        (NameTakenError(), "NameTaken"),
        (ApiError(500, {}), "RequestFailed"),
    ],
)
def test_an_error_withdraws_ready(error, reason):
    """Ready becomes False even while an older replica is available."""
    ready = ready_after(ReconcileResult({"scheduler": error}), available=True)
    assert (ready["status"], ready["reason"]) == ("False", reason)


def test_transition_time_moves_only_with_the_status():
    assert ready_after(ReconcileResult(), available=True)["lastTransitionTime"] == LONG_AGO
    assert ready_after(ReconcileResult(), available=False)["lastTransitionTime"] > LONG_AGO
