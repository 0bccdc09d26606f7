"""Defects in scheduling gangs."""

# ruff: noqa: SLF001

import asyncio
import math
from collections import Counter

from mutation import (
    IGNORED_FIELD,
    LEAK,
    MISSED_WAKE_UP,
    OTHER,
    added,
    around,
    bar,
    deleted,
    leak,
    mutant,
    nothing,
    replace,
    updated,
)

from pytest_schedtest.bundled.scheduler.attempt import Attempt
from pytest_schedtest.bundled.scheduler.interface import Refusal, Wait
from pytest_schedtest.bundled.scheduler.plugins.batch import coscheduling, gang_plan
from pytest_schedtest.bundled.scheduler.plugins.batch.coscheduling import Coscheduling, gang_key
from pytest_schedtest.bundled.scheduler.plugins.priority_sort import PrioritySort
from pytest_schedtest.bundled.scheduler.preemptor import Preemptor
from pytest_schedtest.bundled.scheduler.waiting import WaitingPods
from pytest_schedtest.bundled.scheduler.waking import Waker
from pytest_schedtest.kube.resources import NODES, PODS


def resize(change):
    """A gang needs `change(plugin, gang, size)` members."""
    around(Coscheduling, "_size")(lambda original, self, gang: change(self, gang, original(self, gang)))


def members_miss(resource, when):
    """No member is woken by a change to the resource of which `when(pod, old, new)` is true."""

    @around(Waker, "_may_help")
    def _(original, self, entry, plugin, changed, old, new):
        is_missed = gang_key(entry.pod) and changed == resource and when(entry.pod, old, new)
        return not is_missed and original(self, entry, plugin, changed, old, new)


def without_a_plan():
    """Each member takes a node as it comes, and waits at Permit for the others."""
    replace(Coscheduling, "pre_filter", lambda *_: None)


@mutant(
    OTHER,
    "gang-basic",
    "gang-one-short",
    "gang-late-member",
    "permit-gang-all-or-nothing",
)
def gang_one_short_will_do():
    """A gang goes ahead when all but one of its members have a node."""
    resize(lambda _, __, size: size - 1)


@mutant(OTHER, "gang-large-one-short")
def gang_nine_tenths_will_do():
    """A gang goes ahead when nine tenths of its members have a node."""
    resize(lambda _, __, size: math.ceil(size * 0.9))


@mutant(
    OTHER,
    "gang-one-short[room-in-pieces, too-few-pod-slots]",
    "gang-different-sizes",
    "gang-woken-for-one-member",
    "gang-members-exclude-each-other",
)
def gang_only_sum_checked():
    """A gang goes ahead if the cluster's CPUs together would hold it."""

    @resize
    def _(plugin, gang, size):
        asked = sum(member.requests.get("cpu", 0) for member in gang.members.values())
        offered = sum(node.allocatable["cpu"] for node in plugin.handle.cache.nodes.values())
        return 1 if len(gang.members) >= size and asked <= offered else size


@mutant(OTHER, "gang-other-gangs-members")
def gang_counts_the_namespace():
    """Every member in the namespace counts, whatever its gang."""
    resize(
        lambda plugin, gang, size: size - sum(len(g.members) for g in plugin.gangs.values() if g is not gang)
    )


@mutant(IGNORED_FIELD, "gang-gated-member")
def gang_does_without_gated_members():
    """A gang's size is lowered by the number of its gated members."""
    resize(lambda _, gang, size: size - sum("schedulingGates" in pod.spec for pod in gang.members.values()))


@mutant(IGNORED_FIELD, "gang-foreign-member")
def gang_does_without_foreign_members():
    """A gang's size is lowered by the number of its members that name another scheduler."""

    def foreign(gang):
        return sum(pod.spec["schedulerName"] != "schedtest" for pod in gang.members.values())

    resize(lambda _, gang, size: size - foreign(gang))


@mutant(LEAK, "gang-deleted-member", "gang-member-gone-in-gap", "gang-second-run")
def gang_counts_deleted_members():
    """A member still counts after it has been deleted."""
    gone = Counter()
    resize(lambda _, gang, size: size - gone[gang.key])

    @around(Coscheduling, "_leave")
    def _(original, self, member):
        gone[gang_key(member)] += 1
        original(self, member)


@mutant(LEAK, "gang-node-goes-while-waiting")
def gang_counts_deleted_node():
    """A member still counts as placed on a node that has been deleted."""
    gone = Counter()
    resize(lambda _, gang, size: size - gone[gang.key])
    replace(Coscheduling, "_on_node", lambda self, _, new: new or gone.update(self.gangs.keys()))


@mutant(OTHER, "gang-replacement")
def gang_forgets_bound_members():
    """Only the members that are not bound yet count."""
    resize(lambda _, gang, size: size + sum(bool(member.node) for member in gang.members.values()))


@mutant(OTHER, "gang-restart-half-bound[bind-never-landed]", "gang-replacement[after-restart]")
def gang_forgets_bound_members_at_start():
    """Members that are found bound at the start do not count."""
    found = set()
    resize(lambda _, gang, size: size + len(found & gang.members.keys()))

    @around(Coscheduling, "_on_pod")
    def _(original, self, old, new):
        if new and not old and new["spec"].get("nodeName"):
            found.add(new["metadata"]["uid"])
        original(self, old, new)


@mutant(IGNORED_FIELD, "gang-restart-while-waiting")
def gang_not_rebuilt_at_start():
    """A member that is found waiting at the start is taken for a plain pod."""

    @around(Coscheduling, "_on_pod")
    def _(original, self, old, new):
        if self.handle._services.informers.synced.is_set():
            original(self, old, new)


@mutant(
    OTHER,
    "gang-extra-member[room-comes-later]",
    "gang-gated-extra-member",
    "gang-oversized-extra-member",
)
def gang_needs_every_member():
    """All members must fit, and not only the minimum."""
    resize(lambda _, gang, size: max(size, len(gang.members)))


@mutant(OTHER, "gang-extra-member")
def gang_takes_no_more():
    """A member is refused once its gang has reached its minimum."""

    @around(Coscheduling, "pre_filter")
    def _(original, self, pod, state):
        is_extra = (gang := self._gang_of(pod)) and self._size(gang) and self._lacking(gang) <= 0
        return Refusal("the gang is full") if is_extra else original(self, pod, state)


@mutant(OTHER, "gang-only-one-packing")
def gang_placed_by_name():
    """The members are tried in the order of their names, and in no other."""
    replace(gang_plan, "sorted", lambda items, key=None: sorted(items, key=key and (lambda pod: pod.name)))


@mutant(
    LEAK,
    "gang-no-deadlock[room-is-there, found-at-start]",
    "gang-too-large-holds-up-nobody",
    "gang-incomplete-holds-up-nobody",
)
def gang_keeps_what_it_gets():
    """Each member keeps its node for as long as it takes to complete its gang."""
    without_a_plan()
    replace(Coscheduling, "_give_up", nothing)
    replace(coscheduling, "Wait", lambda _: Wait(900))


@mutant(LEAK, "gang-no-deadlock[room-comes-at-once, room-comes-in-halves]")
def gang_keeps_what_it_gets_in_turn():
    """The same, in a scheduler that retries pods by name, as it may, and so alternates between the gangs."""
    gang_keeps_what_it_gets()
    replace(PrioritySort, "queue_sort", lambda _, pod, _since: (-pod.priority, *pod.name.encode()))


@mutant(MISSED_WAKE_UP, "gang-basic", "permit-gang-all-or-nothing[room-for-some]")
def gang_misses_new_node():
    """A refused gang is not tried again when a node joins."""
    members_miss(NODES, added)


@mutant(MISSED_WAKE_UP, "gang-woken-by-node", "gang-woken-for-one-member")
def gang_misses_node_update():
    """A refused gang is not tried again when a node changes."""
    members_miss(NODES, updated)


@mutant(MISSED_WAKE_UP, "gang-woken-by-pod", "gang-next-gang-follows")
def gang_misses_freed_room():
    """A refused gang is not tried again when a pod leaves its node."""
    members_miss(PODS, deleted)


@mutant(OTHER, "gang-made-after-its-members", "permit-gang-missing-group")
def gang_missing_group_ignored():
    """A member of a gang that does not exist is bound like any pod."""

    @around(Coscheduling, "_gang_of")
    def _(original, self, pod):
        return original(self, pod) if gang_key(pod) in self._groups else None


@mutant(MISSED_WAKE_UP, "gang-made-after-its-members", "permit-gang-missing-group")
def gang_group_wakes_nobody():
    """A PodGroup's creation wakes none of its members."""
    replace(Coscheduling, "_on_group", nothing)


@mutant(OTHER, "permit-gang-time-out-frees-all")
def gang_time_out_allows():
    """A member whose wait runs out is bound."""

    @around(WaitingPods, "end")
    def _(original, self, uid, verdict):
        return original(self, uid, None if verdict and "not allowed within" in verdict.reason else verdict)


@mutant(LEAK, "permit-gang-time-out-frees-all")
def gang_time_out_leaks():
    """A member whose wait ends in a rejection keeps its room."""

    @around(Coscheduling, "unreserve")
    def _(original, self, pod, state, node):
        original(self, pod, state, node)
        leak(self.handle.cache, pod, node)


@mutant(LEAK, "permit-gang-time-out-frees-all")
def gang_time_out_frees_one():
    """Only a gang's first member has a time-out, and it ends no other's wait."""
    replace(Coscheduling, "_give_up", nothing)

    @around(Coscheduling, "permit")
    def _(original, self, pod, state, node):
        answer = original(self, pod, state, node)
        return Wait(900) if answer and len(self._gang_of(pod).waiting) > 1 else answer


@mutant(LEAK, "gang-slow-bind")
def gang_time_out_outlives_permit():
    """The time-out also frees the room of a member whose bind is under way."""

    @around(Coscheduling, "pre_bind")
    async def _(original, self, pod, state, node):
        cache = self.handle.cache
        if gang := self._gang_of(pod):
            seconds = self._spec(gang)["scheduleTimeoutSeconds"]
            asyncio.get_running_loop().call_later(
                seconds, lambda: pod.uid in cache.reserved and cache.remove(pod.uid)
            )
        await original(self, pod, state, node)


@mutant(LEAK, "gang-bind-goes-wrong")
def gang_failed_bind_leaks():
    """A member whose bind reports an error is counted twice."""

    @around(Attempt, "_read_node")
    def _(original, self):
        if gang_key(self._pod):
            leak(self._cache, self._pod, self.node)
        return original(self)


@mutant(OTHER, "gang-failed-bind-keeps-room")
def gang_failed_bind_frees_room():
    """A member whose bind fails gives up its room, although the others are bound."""
    replace(Coscheduling, "pre_bind", lambda *_: asyncio.sleep(0))


@mutant(OTHER, "gang-node-goes-mid-bind")
def gang_plan_is_final():
    """A member that has been allowed may go only to the node that was planned for it."""
    planned = {}
    bar(lambda pod, node: planned.get(pod.uid, node) != node)

    @around(Coscheduling, "pre_bind")
    def _(original, self, pod, state, node):
        planned[pod.uid] = node
        return original(self, pod, state, node)


@mutant(OTHER, "gang-preempts")
def gang_never_preempts():
    """No pod is preempted for a gang."""
    replace(Coscheduling, "protects", lambda _, __, pod: bool(gang_key(pod)))


@mutant(OTHER, "gang-preempts[one-must-go]")
def gang_clears_the_node():
    """A gang that needs a preemption removes every pod of lower priority from the node."""

    @around(Preemptor, "make_room")
    def _(original, self, pod, node, victims):
        lower = [
            other for other in self.handle.cache.nodes[node].pods.values() if other.priority < pod.priority
        ]
        original(self, pod, node, victims and lower)


@mutant(OTHER, "gang-preempts-not-in-vain")
def gang_members_preempt_alone():
    """Each member preempts for itself, whether or not the others would fit."""
    without_a_plan()
