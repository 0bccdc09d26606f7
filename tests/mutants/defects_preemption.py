"""Defects in preemption and nomination."""

# ruff: noqa: SLF001

import asyncio
from contextlib import suppress
from dataclasses import replace as altered

from mutation import (
    IGNORED_FIELD,
    MISSED_WAKE_UP,
    OTHER,
    around,
    misread,
    mutant,
    nothing,
    replace,
    unannounced,
)

from pytest_schedtest.bundled.scheduler import scheduler
from pytest_schedtest.bundled.scheduler.cache import Cache
from pytest_schedtest.bundled.scheduler.handle import Handle
from pytest_schedtest.bundled.scheduler.interface import Refusal
from pytest_schedtest.bundled.scheduler.plugins import preemption, victims
from pytest_schedtest.bundled.scheduler.plugins.preemption import DefaultPreemption
from pytest_schedtest.bundled.scheduler.plugins.victims import Candidate
from pytest_schedtest.bundled.scheduler.pod_status import StatusWriter
from pytest_schedtest.bundled.scheduler.preemptor import Preemptor
from pytest_schedtest.bundled.scheduler.profile import Profile
from pytest_schedtest.bundled.scheduler.queue import SchedulingQueue
from pytest_schedtest.bundled.scheduler.waking import Waker
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import NotFoundError
from pytest_schedtest.kube.objects import dig
from pytest_schedtest.kube.resources import PODS


def spare(when):
    """A pod is no victim if `when(plugin, preemptor, pod)` is true."""

    @around(DefaultPreemption, "may_preempt")
    def _(original, self, pod, other):
        return original(self, pod, other) and not when(self, pod, other)


def resolvable(when):
    """Preemption is tried on the nodes of whose refusal `when` is true."""

    @around(DefaultPreemption, "post_filter")
    def _(original, self, pod, state, diagnosis):
        nodes = {name: altered(no, resolvable=when(no)) for name, no in diagnosis.nodes.items()}
        return original(self, pod, state, altered(diagnosis, nodes=nodes))


def skip_trial():
    """All pods of lower priority are preempted, where not even that would help."""

    @around(preemption, "find_victims")
    def _(original, node, lower, *rest):
        found = original(node, lower, *rest)
        return Candidate(node.name, lower, 0) if isinstance(found, Refusal) else found


@mutant(OTHER, "preemption-basic[high-priority]", "preemption-replica-sets")
def only_classless_victims():
    """Only pods with no priority class are preempted."""
    spare(lambda _, __, other: "priorityClassName" in other.spec)


@mutant(OTHER, "preemption-basic[system-critical]")
def system_priority_unknown():
    """A priority above those that users may define is read as none."""
    misread(lambda spec: spec.get("priority", 0) > 10**9 and spec.pop("priority"))


@mutant(OTHER, "preemption-basic[victim-of-another-scheduler]")
def foreign_pods_spared():
    """The pods of other schedulers are never preempted."""
    spare(lambda _, pod, other: other.spec["schedulerName"] != pod.spec["schedulerName"])


@mutant(OTHER, "preemption-across-namespaces")
def other_namespaces_spared():
    """A pod preempts only in its own namespace."""
    spare(lambda _, pod, other: other.namespace != pod.namespace)


@mutant(OTHER, "preemption-victim-held")
def reserved_pods_spared():
    """A pod that has reserved a node and is not yet bound is never preempted."""
    spare(lambda plugin, _, other: other.uid in plugin.handle.cache.reserved)


@mutant(OTHER, "preemption-one-node-at-a-time")
def leaving_pods_taken_to_stay():
    """The room of a pod that is already leaving is not counted on."""
    spare(lambda plugin, _, other: plugin.preemptor.is_leaving(other))


@mutant(OTHER, "preemption-any-obstacle", "preemption-rules-about-pods", "preemption-sole-claim")
def preempts_only_for_requests():
    """Preemption is tried only where a requested resource is short."""
    resolvable(lambda refusal: refusal.resolvable and refusal.reason.startswith("Insufficient"))


@mutant(OTHER, "preemption-not-in-vain[higher-pod-remains]", "preemption-not-of-needed-peer")
def victims_chosen_without_trial():
    """It is not checked that the pod would fit once the victims have gone."""
    skip_trial()


@mutant(OTHER, "preemption-not-in-vain[larger-than-the-node, node-tainted, node-not-selected]")
def preempts_whatever_the_obstacle():
    """Pods are preempted on any node that refused the pod."""
    resolvable(lambda _: True)
    skip_trial()


@mutant(OTHER, "preemption-not-of-peers[equal]")
def equals_preempted():
    """A pod preempts those of its own priority."""
    replace(DefaultPreemption, "may_preempt", lambda _, pod, other: other.priority <= pod.priority)


@mutant(IGNORED_FIELD, "preemption-not-of-peers[higher]")
def preemption_ignores_victims_priority():
    """A pod with any priority preempts whatever is in its way."""
    replace(DefaultPreemption, "may_preempt", lambda _, pod, __: pod.priority > 0)


@mutant(IGNORED_FIELD, "preemption-policy-never")
def preemption_policy_ignored():
    """A pod's `preemptionPolicy` is not read."""
    misread(lambda spec: spec.pop("preemptionPolicy", None))


@mutant(OTHER, "preemption-fewest-and-lowest")
def lowest_spared_first():
    """Of the pods that might be preempted, those of lowest priority are kept."""
    replace(victims, "importance", lambda pod: pod.priority)


@mutant(OTHER, "preemption-fewest-and-lowest")
def nobody_reprieved():
    """All pods of lower priority are preempted, however few would do."""

    @around(preemption, "find_victims")
    def _(original, node, lower, *rest):
        found = original(node, lower, *rest)
        return found._replace(victims=lower) if isinstance(found, Candidate) and found.victims else found


@mutant(OTHER, "preemption-cheapest-node")
def dearest_node_chosen():
    """Nodes are compared by their victims in the wrong direction."""

    @around(Candidate, "cost")
    def _(original, self):
        pdb_violations, highest, total = original(self)
        return pdb_violations, -highest if self.victims else highest, total


@mutant(IGNORED_FIELD, "preemption-budget-preferred[by-label]")
def budgets_ignored():
    """Disruption budgets are not read."""
    replace(victims, "covers", lambda *_: False)


@mutant(OTHER, "preemption-budget-preferred[empty-selector]")
def empty_budget_covers_nothing():
    """A budget with an empty selector guards no pod."""

    @around(victims, "covers")
    def _(original, budget, pod):
        return bool(budget["spec"].get("selector")) and original(budget, pod)


@mutant(OTHER, "preemption-budget-is-no-bar")
def budget_is_absolute():
    """A pod that a budget guards is never preempted."""
    spare(lambda plugin, _, other: victims.violating_budgets([other], list(plugin._budgets.values())))


@mutant(OTHER, "preemption-disruption-condition")
def victim_not_marked():
    """A victim is deleted without the condition DisruptionTarget."""

    async def leave_unmarked(*_):
        pass

    replace(Preemptor, "_mark", leave_unmarked)


@mutant(OTHER, "preemption-victim-keeps-its-status")
def victims_phase_overwritten():
    """The write that marks a victim puts back the phase that it was created with."""

    @around(Preemptor, "_mark")
    async def _(original, self, victim, pod):
        await original(self, victim, pod)
        await self.handle.client.patch(
            PODS, victim.key, {"status": {"phase": "Pending"}}, subresource="status"
        )


@mutant(IGNORED_FIELD, "preemption-waits-for-victim")
def grace_period_ignored():
    """A victim is deleted with no grace period."""

    @around(Client, "delete")
    def _(original, *arguments, **options):
        return original(*arguments, **options, grace=0)


@mutant(IGNORED_FIELD, "preemption-victims-namesake-spared")
def victim_deleted_by_name():
    """A victim's deletion has no UID for a precondition."""

    @around(Client, "delete")
    def _(original, *arguments, **_options):
        return original(*arguments)


@mutant(OTHER, "preemption-not-repeated")
def preemption_under_way_forgotten():
    """A victim counts as leaving only once the watch shows it so."""
    replace(Preemptor, "is_leaving", lambda _, pod: pod.terminating)


@mutant(OTHER, "preemption-victim-mid-bind")
def unbound_victim_preempted_in_a_loop():
    """A victim whose bind is under way is preempted anew after every back-off."""

    @around(Preemptor, "_evict")
    async def _(original, self, victim, pod):
        is_unbound = victim.uid in self.handle.cache.reserved
        await original(self, victim, pod)
        while is_unbound:
            await asyncio.sleep(0.1)
            with suppress(NotFoundError):
                await self._mark(victim, pod)


@mutant(MISSED_WAKE_UP, "preemption-retried-after-error")
def failed_preemption_unheard():
    """A preemptor is not tried again when its victim could not be removed."""
    replace(Handle, "wake", nothing)


@mutant(MISSED_WAKE_UP, "preemption-last-victim-vanishes")
def deaf_while_preempting():
    """A preemptor misses what happens while its victims are being removed."""
    busy = []

    @around(Preemptor, "_evict")
    async def _(original, self, victim, pod):
        busy.append(pod.uid)
        await original(self, victim, pod)
        busy.remove(pod.uid)

    @around(SchedulingQueue, "wake")
    def _(original, self, uid, *cause):
        if uid not in busy:
            original(self, uid, *cause)


@mutant(MISSED_WAKE_UP, "preemption-becomes-possible-by-affinity")
def hidden_obstacle_forgotten():
    """A preemptor does not wait on the plugins that refused it only in the trial without victims."""

    @around(DefaultPreemption, "_search")
    def _(original, self, pod, state, nodes, diagnosis):
        return original(self, pod, state, nodes, altered(diagnosis, plugins=set()))


@mutant(MISSED_WAKE_UP, "preemption-nominated-node-lost", "requeue-nominee-displaced")
def lost_nomination_unheard():
    """A nominated pod is not woken when its node goes, closes or fills."""
    replace(Waker, "_wake_nominees", nothing)


@mutant(MISSED_WAKE_UP, "requeue-nomination-ended")
def ended_nomination_unheard():
    """The end of a nomination wakes none of the pods that it kept out."""

    @around(Cache, "nominate")
    def _(original, *arguments):
        with unannounced():
            original(*arguments)


@mutant(OTHER, "preemption-nominates-node")
def nomination_not_written():
    """A preemptor's status does not name the node that it waits for."""

    @around(StatusWriter, "report")
    def _(original, self, pod, report):
        original(self, pod, report._replace(nominated=""))


@mutant(OTHER, "preemption-nomination-holds-room[same-process]")
def nomination_holds_nothing():
    """The room that is being made for a pod is open to any other."""
    replace(Profile, "nominees_before", lambda *_: [])


@mutant(IGNORED_FIELD, "preemption-nomination-holds-room[after-restart]")
def nomination_lost_at_restart():
    """A pod that is found nominated is left to wait for its victims, with no room held for it."""
    found = set()

    @around(scheduler.Scheduler, "_on_waiting_pod")
    def _(original, self, pod, profile):
        if not self.synced and dig(pod.obj, "status", "nominatedNodeName"):
            found.add(pod.uid)
        original(self, pod, profile)

    @around(DefaultPreemption, "post_filter")
    def _(original, self, pod, *rest):
        return None if pod.uid in found else original(self, pod, *rest)


@mutant(OTHER, "preemption-nomination-yields")
def nomination_never_yields():
    """A nomination holds its room even against a pod of higher priority."""

    @around(Profile, "nominees_before")
    def _(_original, self, pod, node):
        return [
            other for other in self._cache.nominees.values() if other.node == node and other.uid != pod.uid
        ]
