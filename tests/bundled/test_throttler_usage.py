"""The throttler's arithmetic, and its running sums against a count from scratch."""

import random
from datetime import UTC, datetime

import pytest

from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.bundled.throttler.amounts import (
    COUNT,
    ThrottleVerdict,
    amount_of,
    verdict_for,
    write_amount,
)
from pytest_schedtest.bundled.throttler.selection import read_terms
from pytest_schedtest.bundled.throttler.state import PodProgress
from pytest_schedtest.bundled.throttler.status import status_of
from pytest_schedtest.bundled.throttler.thresholds import threshold_at
from pytest_schedtest.bundled.throttler.usage import UsageTracker
from pytest_schedtest.kube.pods import add_to
from pytest_schedtest.kube.selectors import selects

NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)
SPACES = ("x", "y")


@pytest.mark.parametrize(
    ("asked", "used", "reserved", "namespaced", "cluster"),
    [
        (4, 6, 0, None, None),
        (11, 10, 0, ThrottleVerdict.EXCEEDS, ThrottleVerdict.EXCEEDS),
        (1, 10, 0, ThrottleVerdict.ACTIVE, ThrottleVerdict.ACTIVE),
        (1, 6, 4, ThrottleVerdict.ACTIVE, ThrottleVerdict.INSUFFICIENT),
        (1, 6, 5, ThrottleVerdict.ACTIVE, ThrottleVerdict.ACTIVE),
        (5, 3, 3, ThrottleVerdict.INSUFFICIENT, ThrottleVerdict.INSUFFICIENT),
        (0, 20, 0, None, None),
    ],
)
def test_verdicts(asked, used, reserved, namespaced, cluster):
    """The kinds differ only when reservations fill the limit exactly."""
    amounts = [{"cpu": number} for number in (asked, 10, used, reserved)]
    assert (verdict_for(*amounts, is_cluster=False), verdict_for(*amounts, is_cluster=True)) == (
        namespaced,
        cluster,
    )


def test_amounts_are_written_canonically():
    """A resource that happens to be named `pods` is not the count."""
    amount = {
        COUNT: 2,
        "cpu": 1_024_000,
        "memory": 3 * 2**30 * 1000,
        "pods": 1500,
        "a.test/b": 10**12,
        "c": 0,
    }
    requests = {"cpu": "1024", "memory": "3Gi", "pods": "1500m", "a.test/b": "1G", "c": "0"}
    assert write_amount(amount) == {"resourceCounts": {"pod": 2}, "resourceRequests": requests}


def test_pod_level_requests_count():
    """Otherwise a pod could avoid any threshold by using pod-level requests."""
    assert amount_of({"spec": {"containers": [{}], "resources": {"requests": {"cpu": 2}}}}) == {
        "cpu": 2000,
        COUNT: 1,
    }


@pytest.mark.parametrize(
    ("bounds", "pods", "changes_in"),
    [
        ({"begin": "2030-01-01T12:00:00Z", "end": "2030-01-01T12:00:00Z"}, 2, 0),
        ({"begin": "2030-01-01T13:00:01+01:00"}, 1, 1),
        ({"begin": "", "end": "2030-01-01T12:00:00.5Z"}, 2, 0.5),
        ({"end": "2030-01-01T11:59:59.999999999Z"}, 1, None),
        ({"begin": "0001-01-01T00:00:00+23:00"}, 2, None),
    ],
)
def test_override_bounds(bounds, pods, changes_in):
    """Both ends count, zones are honoured, and an empty bound is open."""
    override = {**bounds, "threshold": {"resourceCounts": {"pod": 2}}}
    spec = {"threshold": {"resourceCounts": {"pod": 1}}, "temporaryThresholdOverrides": [override]}
    assert threshold_at(spec, NOON) == ({COUNT: pods}, [], changes_in)


@pytest.mark.parametrize("text", ["2030-01-01", "2030-01-01T12:00:00", "2030-02-30T12:00:00Z", "soon"])
def test_unreadable_times(text):
    """A time without a zone is not guessed at."""
    spec = {
        "threshold": {},
        "temporaryThresholdOverrides": [{"end": text, "threshold": {"resourceCounts": {}}}],
    }
    limit, [message], _ = threshold_at(spec, NOON)
    assert limit == {}
    assert message.startswith("index 0: Failed to parse End: ")


@pytest.mark.parametrize("expression", [{"operator": "Gt", "values": ["1"]}, {"operator": "NotIn"}])
def test_invalid_term(expression):
    """It selects nothing, the status says why, and the other terms stand."""
    terms = [{"podSelector": {"matchExpressions": [{"key": "a", **expression}]}}, {}]
    obj = {"metadata": {}, "spec": {"selector": {"selectorTerms": terms}}}
    usage = UsageTracker(wake=print, report=lambda _: None)
    usage.set_throttle(("", "t"), obj)
    assert len(read_terms(obj)[0]) == 1
    [message] = status_of(usage.throttles["", "t"])["calculatedThreshold"]["messages"]
    assert message.startswith("selector term 0 selects nothing: ")


class RandomThrottles:
    """Makes random changes, both to a UsageTracker and to plain objects."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.throttles, self.pods, self.said = {}, {}, {}
        self.namespaces = {name: {} for name in SPACES}
        self.usage = UsageTracker(wake=self.forget, report=lambda _: None)
        for name in SPACES:
            self.usage.set_namespace(name, {})

    def forget(self, uid):
        del self.pods[uid]

    def labels(self):
        return {key: self.rng.choice("12") for key in "ab" if self.rng.random() < 0.6}

    def selector(self):
        operator = self.rng.choice(["In", "NotIn", "Exists", "DoesNotExist"])
        expression = {
            "key": "b",
            "operator": operator,
            "values": ["1", "3"] if operator.endswith("In") else [],
        }
        return self.rng.choice([{}, {"matchLabels": self.labels()}, {"matchExpressions": [expression]}])

    def change_throttle(self):
        key = self.rng.choice(["", *SPACES]), self.rng.choice("tu")
        terms = [
            {"podSelector": self.selector(), "namespaceSelector": self.selector()} for _ in self.labels()
        ]
        threshold = {"resourceRequests": {"cpu": self.rng.randrange(6)}}
        spec = {"selector": {"selectorTerms": terms}, "threshold": threshold}
        self.throttles[key] = {"metadata": {"namespace": key[0]}, "spec": spec}
        if self.rng.random() < 0.2:
            del self.throttles[key]
        self.usage.set_throttle(key, self.throttles.get(key))

    def change_namespace(self):
        name = self.rng.choice(SPACES)
        self.namespaces[name] = self.labels()
        self.usage.set_namespace(name, self.namespaces[name])

    def change_pod(self):
        number, progress = self.rng.randrange(8), self.rng.choice([*PodProgress, None])
        uid = f"p{number}"
        metadata = {"uid": uid, "name": uid, "namespace": SPACES[number % 2], "labels": self.labels()}
        containers = [{"resources": {"requests": {"cpu": self.rng.randrange(3)}}}]
        pod = Pod({"metadata": metadata, "spec": {"containers": containers}})
        if progress in (None, PodProgress.REFUSED):
            self.pods.pop(uid, None)
            self.usage.drop_pod(uid)
        if progress:
            self.pods[uid] = pod, progress
            self.usage.set_pod(pod, progress)
            self.said[uid] = self.verdicts(pod)

    def selects(self, key, pod):
        return any(
            selects(term["podSelector"], pod.labels)
            and (
                key[0] == pod.namespace
                if key[0]
                else selects(term["namespaceSelector"], self.namespaces[pod.namespace])
            )
            for term in self.throttles[key]["spec"]["selector"]["selectorTerms"]
        )

    def total(self, key, wanted):
        total = {}
        for pod, progress in self.pods.values():
            if progress is wanted and self.selects(key, pod):
                add_to(total, amount_of(pod.obj))
        return total

    def verdicts(self, pod):
        return {
            key: verdict_for(
                amount_of(pod.obj),
                threshold_at(obj["spec"], NOON).limit,
                self.total(key, PodProgress.BOUND),
                self.total(key, PodProgress.RESERVED),
                is_cluster=not key[0],
            )
            for key, obj in self.throttles.items()
            if self.selects(key, pod)
        }


@pytest.mark.parametrize("seed", range(10))
def test_running_sums(seed):
    """After any change the sums are right, and a refused pod whose verdicts would differ has been woken."""
    world = RandomThrottles(seed)
    for _ in range(400):
        world.rng.choice(
            [world.change_throttle, world.change_namespace, world.change_pod, world.change_pod]
        )()
        assert world.usage.throttles.keys() == world.throttles.keys()
        assert world.usage.pods.keys() == world.pods.keys()
        for key, throttle in world.usage.throttles.items():
            assert throttle.used == world.total(key, PodProgress.BOUND)
            assert throttle.reserved.get("cpu", 0) == world.total(key, PodProgress.RESERVED).get("cpu", 0)
        for uid, (pod, progress) in world.pods.items():
            assert progress is not PodProgress.REFUSED or world.verdicts(pod) == world.said[uid]
