"""Amounts: a count of pods and their requests, as numbers and as the API writes them."""

from enum import StrEnum

from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.pods import Amounts, amounts, effective_requests
from pytest_schedtest.kube.quantity import format_canonical

COUNT = ""
"""Where `Amounts` keep the number of pods, in whole pods. No resource can have this name."""


class Verdict(StrEnum):
    """Why a throttle refuses a pod, in the order in which messages list them."""

    EXCEEDS = "pod-requests-exceeds-threshold"
    ACTIVE = "active"
    INSUFFICIENT = "insufficient"


def amount_of(pod: Obj) -> Amounts:
    """One pod, and what the scheduler counts for it. A request of zero is listed."""
    return effective_requests(pod) | {COUNT: 1}


def read_amount(written: Obj) -> Amounts:
    """Raises ValueError for a bad quantity."""
    counts = written.get("resourceCounts")
    count = {} if counts is None else {COUNT: counts.get("pod", 0)}
    requests = amounts(written.get("resourceRequests"))
    requests.pop(COUNT, None)
    return count | requests


def write_amount(amount: Amounts) -> Obj:
    requests = {
        name: format_canonical(n, binary=name != "cpu") for name, n in amount.items() if name != COUNT
    }
    counts = {"resourceCounts": {"pod": amount[COUNT]}} if COUNT in amount else {}
    return counts | ({"resourceRequests": requests} if requests else {})


def write_flags(limit: Amounts, used: Amounts) -> Obj:
    """`status.throttled`."""
    flags = {name: name in used and used[name] >= most for name, most in limit.items()}
    counts = {"resourceCounts": {"pod": flags.pop(COUNT, False)}}
    return counts | ({"resourceRequests": flags} if flags else {})


def judge(asked: Amounts, limit: Amounts, used: Amounts, reserved: Amounts, *, wide: bool) -> Verdict | None:
    """None admits the pod. A cluster-`wide` throttle that only reservations fill is not yet active."""
    names = [name for name in limit if asked.get(name)]
    taken = {name: used.get(name, 0) + reserved.get(name, 0) for name in names}
    if all(taken[name] + asked[name] <= limit[name] for name in names):
        return None
    if any(asked[name] > limit[name] for name in names):
        return Verdict.EXCEEDS
    if any(used.get(name, 0) >= limit[name] or taken[name] >= limit[name] + wide for name in names):
        return Verdict.ACTIVE
    return Verdict.INSUFFICIENT
