"""What no scheduler may do, in any scenario, however stale its cache."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from pytest_schedtest.harness.errors import Violation
from pytest_schedtest.harness.record import Record
from pytest_schedtest.kube.objects import Key, Obj, key_of, name_of, uid_of
from pytest_schedtest.kube.pods import (
    Amounts,
    add_to,
    allocatable_of,
    gates_of,
    is_finished,
    least_requests_of,
    node_of,
    raise_to,
)
from pytest_schedtest.kube.quantity import format_milli
from pytest_schedtest.kube.resources import NODES, PODS
from pytest_schedtest.proxy.transport.calls import Call
from pytest_schedtest.target.profiles import Profiles


def judge_bind(
    call: Call, pod: Obj, profiles: Profiles, *, name_reused: bool
) -> Iterator[tuple[str, Violation]]:
    """The invariants that a bind breaks. `pod` is its pod as it was after the request had arrived.

    Gates are only ever removed, so a pod that has one now had it when the request was sent.
    """
    if call.uid != uid_of(pod) and (call.uid or name_reused):
        return  # It may be meant for an earlier pod of that name.
    attempt = f"{call.by} tried to bind pod {call.name} to {call.node or 'a node'}"
    if gates := gates_of(pod):
        violation = Violation(
            f"{attempt} while it was gated",
            expected="no bind attempt for a pod with a scheduling gate (invariant no-gated-bind)",
            happened=f"{attempt} while it had the gate {', '.join(gates)}",
            about=[call.key],
        )
        yield "no-gated-bind", violation
    if not profiles.serves(pod):
        owner, served = pod["spec"].get("schedulerName"), " or ".join(profiles.names)
        violation = Violation(
            f"{attempt}, though it is another scheduler's",
            expected="no bind attempt for another scheduler's pod (invariant no-foreign-bind)",
            happened=f"{attempt}; its schedulerName is {owner}, and the target's is {served}",
            about=[call.key],
        )
        yield "no-foreign-bind", violation


def find_overfill(record: Record, nodes: Iterable[Obj], profiles: Profiles) -> tuple[Call, Violation] | None:
    """The first bind that filled a node past the most that it ever offered.

    Only binds that the component was told succeeded count: it knows of those without any watch.
    A resource that a pod's profile ignores is not counted for that pod.
    """
    room: defaultdict[str, Amounts] = defaultdict(dict)
    earlier = (node for c in record.changes if c.resource_id == NODES.id for node in (c.old, c.new) if node)
    for known in (*nodes, *earlier):
        raise_to(room[name_of(known)], allocatable_of(known))
    tally = _Tally()
    least: dict[str, Amounts] = {}
    for change in sorted(record.changes, key=lambda change: change.version):
        if change.resource_id == NODES.id and change.old and not change.new:
            tally.forget_node(name_of(change.old))
        if change.resource_id != PODS.id or not (pod := change.new or change.old):
            continue
        key, node, asked = key_of(pod), node_of(pod), least_requests_of(pod)
        asked = {name: amount for name, amount in asked.items() if not profiles.ignores(pod, name)}
        asked = least[uid_of(pod)] = {
            n: min(a, asked.get(n, 0)) for n, a in least.get(uid_of(pod), asked).items()
        }
        counted = tally.remove(node, key)
        if not change.new or is_finished(pod):
            continue
        just_bound = node and change.old and not node_of(change.old)
        bind = _bind_of(record, pod) if just_bound else None
        if counted or bind:
            tally.add(node, key, asked)
        if bind and node in room:
            for name in asked:
                if tally.used[node][name] > room[node].get(name, 0):
                    return bind, _overfill(node, name, tally, room[node])
    return None


class _Tally:
    def __init__(self) -> None:
        self.pods: defaultdict[str, dict[Key, Amounts]] = defaultdict(dict)
        self.used: defaultdict[str, Amounts] = defaultdict(dict)

    def add(self, node: str, key: Key, asked: Amounts) -> None:
        self.pods[node][key] = asked
        add_to(self.used[node], asked)

    def remove(self, node: str, key: Key) -> bool:
        asked = self.pods[node].pop(key, None)
        add_to(self.used[node], asked or {}, -1)
        return asked is not None

    def forget_node(self, node: str) -> None:
        self.pods.pop(node, None)
        self.used.pop(node, None)


def _bind_of(record: Record, pod: Obj) -> Call | None:
    """The bind that placed this pod, if the component was told so and can have meant no other pod."""
    reused = len(record.uids[key_of(pod)]) > 1
    landed = [call for call in record.binds(pod) if call.took_effect and (call.uid or not reused)]
    return landed[0] if len(landed) == 1 and landed[0].told_success else None


def _overfill(node: str, resource: str, tally: _Tally, room: Amounts) -> Violation:
    keys = [key for key, asked in tally.pods[node].items() if asked.get(resource)]
    used, offered = format_milli(tally.used[node][resource]), format_milli(room.get(resource, 0))
    names = ", ".join(key[1] for key in keys[-10:])
    return Violation(
        f"node {node} was filled past its allocatable {resource}",
        expected="no node filled past its allocatable (invariant no-overfill)",
        happened=f"{node} offers {offered} {resource}, and the pods bound to it ({names}) ask for {used}",
        about=keys,
    )
