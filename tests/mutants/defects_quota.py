"""Defects in keeping queues within their limits, and in borrowing."""

from copy import deepcopy
from dataclasses import replace as altered

from mutation import IGNORED_FIELD, LEAK, MISSED_WAKE_UP, OTHER, around, deafen, mutant, replace

from pytest_schedtest.bundled.scheduler.plugins.batch.capacity_scheduling import (
    ELASTIC_QUOTAS,
    CapacityScheduling,
)
from pytest_schedtest.bundled.scheduler.plugins.batch.quotas import Usage
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.pods import add_to, is_finished, is_sidecar, requests_of
from pytest_schedtest.kube.resources import PODS


def misjudge(is_above):
    """A bound is passed if `is_above(resource, used, bound, asked)`. `used` includes what the pod asks."""

    def above(self, used, bounds):
        asked = self.pod.requests
        return next((n for n in asked if n in bounds and is_above(n, used[n], bounds[n], asked[n])), "")

    replace(Usage, "_above", above)


def charge(select, sign=1):
    """The pods of `select(plugin, pod)` are charged once more, or with `sign=-1` are not charged."""

    @around(CapacityScheduling, "_usage_with")
    def _(original, self, pod):
        return original(self, pod).without(select(self, pod), -sign)


def misweigh(edit):
    """Each pod is charged what it would request after `edit` has changed its spec in place."""

    @around(CapacityScheduling, "_usage_with")
    def _(original, self, pod):
        usage = original(self, pod)
        for other in (one for one in (pod, *self.handle.cache.pods.values()) if one.namespace in usage.used):
            obj, used = deepcopy(other.obj), dict(usage.used[other.namespace])
            edit(obj["spec"])
            add_to(used, other.requests, -1)
            add_to(used, requests_of(obj))
            usage.used[other.namespace] = used
        return usage


def watch_pods(handler):
    """Calls `handler(plugin, old, new)` with each change to any pod, finished or not."""

    @around(CapacityScheduling, "__init__")
    def _(original, self, handle, args):
        original(self, handle, args)
        self.all_pods = handle.watch(PODS, lambda old, new: handler(self, old and Pod(old), new and Pod(new)))


def charge_others(is_charged):
    """Every other pod of which `is_charged(pod)` is true is charged, although it has no room on a node."""
    watch_pods(lambda *_: None)
    charge(
        lambda plugin, pod: [
            p for p in map(Pod, plugin.all_pods.values()) if p.uid != pod.uid and is_charged(p)
        ]
    )


def placed(plugin):
    return plugin.handle.cache.pods.values()


@mutant(OTHER, "quota-basic", "quota-each-resource")
def queue_takes_one_too_many():
    """A pod is let in unless its queue is above the limit already."""
    misjudge(lambda _, used, bound, asked: used - asked > bound)


@mutant(OTHER, "quota-each-resource", "quota-oversized-pod")
def only_full_queues_refuse():
    """A pod of any size is let in while some quota is left."""
    misjudge(lambda _, used, bound, asked: used - asked >= bound)


@mutant(OTHER, "quota-each-resource", "quota-all-fit")
def queue_limit_is_exclusive():
    """A pod that would land exactly on the limit is refused."""
    misjudge(lambda _, used, bound, __: used >= bound)


@mutant(OTHER, "quota-priority-is-no-pass")
def queue_counts_only_higher_priority():
    """Pods of lower priority are not charged against a pod, although nothing evicts them."""
    charge(lambda plugin, pod: [other for other in placed(plugin) if other.priority < pod.priority], -1)


@mutant(IGNORED_FIELD, "quota-each-resource[memory, extended]")
def queue_limits_only_cpu():
    """Only a queue's limit for CPU is enforced."""
    misjudge(lambda name, used, bound, _: name == "cpu" and used > bound)


@mutant(IGNORED_FIELD, "quota-pod-arithmetic[two-containers]")
def queue_charges_first_container():
    """Only a pod's first container is charged."""
    misweigh(lambda spec: spec.update(containers=spec["containers"][:1]))


@mutant(IGNORED_FIELD, "quota-pod-arithmetic[sidecar]")
def queue_takes_sidecar_for_init():
    """A sidecar is charged as an init container."""
    misweigh(
        lambda spec: [one.pop("restartPolicy") for one in spec.get("initContainers", ()) if is_sidecar(one)]
    )


@mutant(IGNORED_FIELD, "quota-pod-arithmetic[init-container]")
def queue_ignores_init_containers():
    """An init container that is larger than the rest of the pod is not charged."""
    misweigh(
        lambda spec: spec.update(initContainers=list(filter(is_sidecar, spec.get("initContainers", ()))))
    )


@mutant(IGNORED_FIELD, "quota-pod-arithmetic[overhead]")
def queue_ignores_overhead():
    """A pod's overhead is not charged."""
    misweigh(lambda spec: spec.pop("overhead", None))


@mutant(
    OTHER,
    "quota-burst[node-arrives]",
    "quota-slow-bind[request-held]",
    "quota-watch-lags",
    "quota-rejection-wakes-rival",
)
def queue_charges_only_bound_pods():
    """A pod is charged only once the watch shows it bound."""
    charge(lambda plugin, _: [pod for pod in placed(plugin) if pod.uid in plugin.handle.cache.reserved], -1)


@mutant(
    LEAK,
    "quota-bind-goes-wrong[error]",
    "quota-unbindable-pod-deleted",
    "quota-failed-bind-wakes-rival",
    "quota-rejection-wakes-rival",
)
def queue_keeps_failed_reservation():
    """A reservation that does not end in a bind stays charged."""
    leaked = []
    replace(CapacityScheduling, "unreserve", lambda _, pod, *__: leaked.append(pod))
    charge(lambda *_: leaked)


@mutant(
    MISSED_WAKE_UP, "quota-comes-back", "quota-ended-in-gap", "quota-bind-goes-wrong", "quota-limit-lowered"
)
def freed_quota_unheard():
    """A pod that frees its quota wakes none of the pods that wait for it."""
    deafen(CapacityScheduling, PODS)


@mutant(LEAK, "quota-restart-with-finished-pods")
def queue_charges_finished_pods():
    """A pod that has finished is charged until it is deleted."""
    charge_others(lambda pod: is_finished(pod.obj))


@mutant(OTHER, "quota-unplaced-pod-uses-none[gated]")
def queue_charges_gated_pods():
    """A gated pod is charged."""
    charge_others(lambda pod: "schedulingGates" in pod.spec)


@mutant(OTHER, "quota-unplaced-pod-uses-none[fits-nowhere]", "quota-refused-pod-holds-up-nobody")
def queue_charges_refused_pods():
    """A pod that has been refused is charged."""
    charge_others(lambda pod: not pod.node and "conditions" in pod.obj["status"])


@mutant(OTHER, "quota-terminating-pod-counts")
def queue_frees_at_deletion():
    """A pod is no longer charged once it is terminating."""
    charge(lambda plugin, _: [pod for pod in placed(plugin) if pod.terminating], -1)


@mutant(OTHER, "quota-waiting-pod-deleted")
def queue_refunds_waiting_pod():
    """The deletion of a pod that was never charged frees its amount."""
    refunded = []
    charge(lambda *_: refunded, -1)

    @watch_pods
    def _(plugin, old, new):
        if not new and not old.node:
            refunded.append(old)
            plugin.handle.announce(PODS, old, None)


@mutant(OTHER, "quota-restart")
def queue_starts_empty():
    """Pods that are found bound at the start are not charged."""
    found = set()
    charge(lambda plugin, _: [pod for pod in placed(plugin) if pod.uid in found], -1)
    watch_pods(lambda _, old, new: not old and new.node and found.add(new.uid))


@mutant(MISSED_WAKE_UP, "quota-limit-raised")
def raised_queue_limit_unheard():
    """A change to a queue wakes none of its pods."""
    deafen(CapacityScheduling, ELASTIC_QUOTAS)


@mutant(OTHER, "quota-limit-raised", "quota-limit-lowered")
def queue_edit_forgets_usage():
    """A change to a queue drops the charges of its running pods."""
    forgotten = set()
    charge(lambda plugin, _: [pod for pod in placed(plugin) if pod.uid in forgotten], -1)

    @around(CapacityScheduling, "_on_quota")
    def _(original, self, old, new):
        forgotten.update(self.handle.cache.pods)
        original(self, old, new)


@mutant(OTHER, "quota-gate-is-kept")
def queue_removes_every_gate():
    """A pod in a queue has all its gates removed."""

    @watch_pods
    def _(plugin, old, new):
        if not old and "schedulingGates" in new.spec and new.namespace in plugin.quotas:
            plugin.handle.spawn(
                plugin.handle.client.patch(PODS, new.key, {"spec": {"schedulingGates": None}}), "ungate"
            )


@mutant(OTHER, "quota-full-queue-holds-up-no-other")
def full_queue_blocks_all():
    """No pod is let in while any other queue is full."""

    @around(Usage, "excess")
    def _(original, self):
        others = self.quotas.keys() - {self.pod.namespace}
        is_blocked = any(
            self.used[other].get("cpu", 0) >= self.quotas[other].limit["cpu"] for other in others
        )
        return "another queue is full" if is_blocked else original(self)


@mutant(OTHER, "quota-idle-quota-is-lent")
def queue_never_borrows():
    """A queue's guarantee is also its limit."""
    around(Usage, "excess")(
        lambda original, self: original(self) if self.is_guaranteed() else "it would borrow"
    )


@mutant(IGNORED_FIELD, "quota-borrowing-is-limited")
def borrower_has_no_limit():
    """A queue may borrow all that is idle."""

    @around(Usage, "excess")
    def _(original, self):
        unlimited = {
            name: altered(q, limit=q.limit if q.limit == q.guarantee else {})
            for name, q in self.quotas.items()
        }
        return original(altered(self, quotas=unlimited))


@mutant(OTHER, "quota-owner-gets-it-back")
def loan_is_for_good():
    """An owner never takes back what it has lent."""
    replace(CapacityScheduling, "_may_reclaim", lambda *_: False)


@mutant(OTHER, "quota-owner-gets-it-back[part, after-restart]")
def whole_loan_called_in():
    """An owner takes back all that was borrowed, however little it needs."""

    @around(CapacityScheduling, "_victims")
    def _(original, self, state, node, others):
        victims = original(self, state, node, others)
        usage = state[self.name]
        for other in others if victims else ():
            if other not in victims and self._may_reclaim(other, usage.without(victims)):
                victims.append(other)
        return victims


@mutant(OTHER, "quota-owner-of-lower-priority")
def reclaim_goes_by_priority():
    """An owner can't take its guarantee back from a pod of higher priority."""

    @around(CapacityScheduling, "_may_reclaim")
    def _(original, self, other, usage):
        return other.priority <= usage.pod.priority and original(self, other, usage)


@mutant(IGNORED_FIELD, "quota-only-borrowers-pay")
def reclaims_from_any_queue():
    """An owner evicts any other queue's pod, whether or not that queue has borrowed."""
    replace(
        CapacityScheduling, "_may_reclaim", lambda _, other, usage: other.namespace != usage.pod.namespace
    )


@mutant(IGNORED_FIELD, "quota-guarantee-is-safe")
def priority_beats_guarantee():
    """A pod preempts those of lower priority in any queue."""
    replace(CapacityScheduling, "protects", lambda *_: False)


@mutant(OTHER, "quota-no-evicting-in-turn")
def borrowers_reclaim_too():
    """A queue that has its guarantee evicts from one that has no less."""
    replace(Usage, "is_guaranteed", lambda _: True)

    @around(CapacityScheduling, "_may_reclaim")
    def _(_original, _self, other, usage):
        used, guarantee = usage.used[other.namespace]["cpu"], usage.quotas[other.namespace].guarantee["cpu"]
        return other.namespace != usage.pod.namespace and used >= guarantee


@mutant(OTHER, "quota-nothing-evicted-while-there-is-room", "quota-no-reclaim-in-vain")
def owner_evicts_on_arrival():
    """An owner's pod evicts a borrower before anything else is checked."""

    @around(CapacityScheduling, "pre_filter")
    def _(original, self, pod, state):
        answer = original(self, pod, state)
        usage = state.get(self.name)
        if usage and usage.is_guaranteed():
            for other in [one for one in placed(self) if self._may_reclaim(one, usage)][:1]:
                self._preemptor.make_room(pod, other.node, [other])
        return answer
