"""Converts and compares amounts. An amount is a number of pods and their resource requests."""

import operator
from enum import StrEnum

from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.pods import Amounts, amounts, effective_requests
from pytest_schedtest.kube.quantity import format_canonical

COUNT = ""
"""The key for the number of pods in an amount. No resource can have this name."""


class ThrottleVerdict(StrEnum):
    """Says why a throttle refuses a pod. Messages list the verdicts in this order."""

    EXCEEDS = "pod-requests-exceeds-threshold"
    ACTIVE = "active"
    INSUFFICIENT = "insufficient"


def amount_of(pod: Obj) -> Amounts:
    """Returns what a pod counts against a throttle: one pod, and its effective requests, even of zero."""
    return effective_requests(pod) | {COUNT: 1}


def read_amount(written: Obj) -> Amounts:
    """Converts `resourceCounts` and `resourceRequests` to amounts. Raises ValueError for a bad quantity."""
    counts = written.get("resourceCounts")
    count = {} if counts is None else {COUNT: counts.get("pod", 0)}
    requests = amounts(written.get("resourceRequests"))
    requests.pop(COUNT, None)
    return count | requests


def write_amount(amount: Amounts) -> Obj:
    requests = {key: format_canonical(n, binary=key != "cpu") for key, n in amount.items() if key != COUNT}
    counts = {"resourceCounts": {"pod": amount[COUNT]}} if COUNT in amount else {}
    return counts | ({"resourceRequests": requests} if requests else {})


def write_flags(limit: Amounts, used: Amounts) -> Obj:
    """Returns the value of `status.throttled`."""
    flags = {name: name in used and used[name] >= most for name, most in limit.items()}
    counts = {"resourceCounts": {"pod": flags.pop(COUNT, False)}}
    return counts | ({"resourceRequests": flags} if flags else {})


def verdict_for(
    asked: Amounts, limit: Amounts, used: Amounts, reserved: Amounts, *, is_cluster: bool
) -> ThrottleVerdict | None:
    """Returns why a throttle refuses a pod that requests `asked`, or None if it admits the pod."""
    names = [name for name in limit if asked.get(name)]
    taken = {name: used.get(name, 0) + reserved.get(name, 0) for name in names}
    if all(taken[name] + asked[name] <= limit[name] for name in names):
        return None
    if any(asked[name] > limit[name] for name in names):
        return ThrottleVerdict.EXCEEDS
    # A ClusterThrottle that reservations fill exactly is not active yet.
    exceeds = operator.gt if is_cluster else operator.ge
    if any(used.get(name, 0) >= limit[name] or exceeds(taken[name], limit[name]) for name in names):
        return ThrottleVerdict.ACTIVE
    return ThrottleVerdict.INSUFFICIENT
