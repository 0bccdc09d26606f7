"""Defects in scheduling gangs."""

from gang_plugin import GROUPS, Gang, gang_of
from mutation import LEAK, MISSED_WAKE_UP, OTHER, around, deafen, leak, mutant, nothing, replace

from pytest_schedtest.bundled.scheduler.interface import Wait
from pytest_schedtest.bundled.scheduler.waiting import WaitingPods


@mutant(OTHER, "permit-gang-all-or-nothing")
def gang_one_short_will_do():
    """A gang goes ahead when all but one of its members have a node."""

    @around(Gang, "is_complete")
    def _(original, self, gang, size):
        return original(self, gang, size - 1)


@mutant(OTHER, "permit-gang-all-or-nothing[too-few-members]")
def gang_time_out_allows():
    """A member whose wait runs out is bound."""

    @around(WaitingPods, "end")
    def _(original, self, uid, verdict):
        return original(self, uid, None if verdict and "not allowed within" in verdict.reason else verdict)


@mutant(MISSED_WAKE_UP, "permit-gang-all-or-nothing[room-for-some]")
def gang_rejected_for_good():
    """A member that gave up its node is not tried again when there is more room."""
    replace(Gang, "wakes_on", lambda _: [])


@mutant(LEAK, "permit-gang-time-out-frees-all")
def gang_time_out_leaks():
    """A member whose wait ends in a rejection keeps its room."""

    @around(Gang, "unreserve")
    def _(original, self, pod, state, node):
        original(self, pod, state, node)
        leak(self.handle.cache, pod, node)


@mutant(LEAK, "permit-gang-time-out-frees-all")
def gang_time_out_frees_one():
    """Only a gang's first member has a time-out, and it ends no other's wait."""
    replace(Gang, "give_up", nothing)

    @around(Gang, "permit")
    def _(original, self, pod, state, node):
        answer = original(self, pod, state, node)
        return Wait(900) if isinstance(answer, Wait) and len(self.waiting[gang_of(pod)]) > 1 else answer


@mutant(OTHER, "permit-gang-missing-group")
def gang_missing_group_ignored():
    """A member of a gang that does not exist is bound like any pod."""
    replace(Gang, "without_group", nothing)


@mutant(MISSED_WAKE_UP, "permit-gang-missing-group")
def gang_group_wakes_nobody():
    """A PodGroup's creation wakes none of its members."""
    deafen(Gang, GROUPS)
