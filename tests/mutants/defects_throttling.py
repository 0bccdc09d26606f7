"""Defects in how the throttler selects, counts and admits pods, and in its messages."""

from copy import deepcopy

from mutation import IGNORED_FIELD, LEAK, OTHER, around, mutant, replace

from pytest_schedtest.bundled.scheduler.handle import Handle
from pytest_schedtest.bundled.scheduler.interface import Diagnosis, Refusal, SchedulingError
from pytest_schedtest.bundled.scheduler.node_choice import NodeChooser
from pytest_schedtest.bundled.throttler import plugin, status, usage
from pytest_schedtest.bundled.throttler import state as throttle_state
from pytest_schedtest.bundled.throttler.amounts import COUNT, ThrottleVerdict
from pytest_schedtest.bundled.throttler.plugin import Throttler
from pytest_schedtest.bundled.throttler.selection import SelectorTerm
from pytest_schedtest.bundled.throttler.state import PodProgress, ThrottleState
from pytest_schedtest.bundled.throttler.usage import UsageTracker
from pytest_schedtest.kube.objects import timestamp
from pytest_schedtest.kube.resources import PODS


def misjudge(change):
    """`change(asked, limit, used, reserved)` gives the four amounts that the verdict is drawn from."""
    around(throttle_state, "verdict_for")(
        lambda original, *amounts, is_cluster: original(*change(*amounts), is_cluster=is_cluster)
    )


def misweigh(change):
    """A pod's amount is what `change(original, pod)` makes of it."""
    for module in (usage, plugin):
        around(module, "amount_of")(lambda original, pod: change(original, deepcopy(pod)))


def misselect(change):
    """A throttle's terms are what `change(terms, obj)` makes of them."""

    @around(usage, "read_terms")
    def _(original, obj):
        terms, problems = original(obj)
        return change(terms, obj), problems


def without(amount, unwanted):
    return {name: number for name, number in amount.items() if not unwanted(name)}


@mutant(OTHER, "throttling-pod-counted")
def only_limited_resources_reported():
    """`used` leaves out the resources that have no limit."""

    @around(status, "status_of")
    def _(original, throttle):
        used = without(throttle.used, lambda name: name not in throttle.threshold.limit)
        return original(throttle) | {"used": status.write_amount(used)}


@mutant(IGNORED_FIELD, "throttling-count-reached")
def pod_count_unenforced():
    """The number of pods is reported and never enforced."""
    misjudge(lambda asked, limit, *rest: (asked, without(limit, COUNT.__eq__), *rest))


@mutant(OTHER, "throttling-exact-fit")
def exact_share_refused():
    """A pod that would land exactly on a resource's limit is refused."""
    misjudge(lambda asked, limit, *rest: (asked, {n: most - bool(n) for n, most in limit.items()}, *rest))


@mutant(OTHER, "throttling-too-little-left")
def only_full_throttles_refuse():
    """A pod is admitted as long as anything at all is left."""

    @around(ThrottleState, "verdict")
    def _(original, self, amount):
        return None if (verdict := original(self, amount)) is ThrottleVerdict.INSUFFICIENT else verdict


@mutant(OTHER, "throttling-bigger-than-threshold")
def unused_throttle_admits_anything():
    """The first pod is admitted whatever its size."""
    around(ThrottleState, "verdict")(
        lambda original, self, amount: original(self, amount) if self.used else None
    )


@mutant(OTHER, "throttling-many-throttles")
def one_throttle_for_each_pod():
    """A pod is counted by only one of the throttles that select it."""
    around(UsageTracker, "selecting")(lambda original, self, pod: sorted(original(self, pod), key=str)[:1])


@mutant(OTHER, "throttling-all-must-admit[cluster-first]")
def throttle_overruled_when_alone():
    """A Throttle is asked only where a ClusterThrottle selects the pod too."""
    ask_only_beside(lambda one: not one.key[0])


@mutant(OTHER, "throttling-all-must-admit[throttle-first]")
def cluster_throttle_overruled_when_alone():
    """A ClusterThrottle is asked only where a Throttle selects the pod too."""
    ask_only_beside(lambda one: one.key[0])


def ask_only_beside(is_needed):
    @around(UsageTracker, "selecting")
    def _(original, self, pod):
        return found if any(map(is_needed, found := original(self, pod))) else []


@mutant(OTHER, "throttling-other-resources-pass")
def exhausted_resource_stops_all():
    """Once one resource is used up, pods that don't ask for it are refused too."""
    misjudge(lambda asked, limit, *rest: ({name: asked.get(name) or 1 for name in limit}, limit, *rest))


@mutant(IGNORED_FIELD, "throttling-pod-without-requests")
def pod_without_requests_is_free():
    """A pod that asks for nothing is not checked."""
    misjudge(lambda asked, *rest: (asked if len(asked) > 1 else {}, *rest))


@mutant(IGNORED_FIELD, "throttling-zero-limit")
def zero_means_unlimited():
    """A limit of zero is taken for no limit."""
    misjudge(lambda asked, limit, *rest: (asked, without(limit, lambda name: not limit[name]), *rest))


@mutant(IGNORED_FIELD, "throttling-extended-resource")
def only_cpu_and_memory_limited():
    """Extended resources are reported and never enforced."""
    misjudge(lambda asked, limit, *rest: (asked, without(limit, lambda name: "/" in name), *rest))


@mutant(OTHER, "throttling-init-containers")
def init_containers_add_up():
    """Init containers are added to the others."""

    def weigh(original, pod):
        pod["spec"]["containers"] += pod["spec"].pop("initContainers", [])
        return original(pod)

    misweigh(weigh)


@mutant(IGNORED_FIELD, "throttling-overhead")
def overhead_unthrottled():
    """A pod's overhead is left out of its amount."""
    misweigh(lambda original, pod: original(pod | {"spec": pod["spec"] | {"overhead": None}}))


@mutant(OTHER, "throttling-terminating-pod-counts")
def terminating_pod_frees_share():
    """A pod's share is freed when its deletion is asked for."""

    @around(Throttler, "_on_pod")
    def _(original, self, old, new):
        original(self, old, None if new and new["metadata"].get("deletionTimestamp") else new)


def count_waiting(when):
    @around(Throttler, "_on_pod")
    def _(original, self, old, new):
        original(self, old, new)
        if new and not new["spec"].get("nodeName") and when(new["spec"]):
            self.usage.set_pod(plugin.Pod(new), PodProgress.RESERVED)


@mutant(LEAK, "throttling-waiting-pod-uncounted")
def unplaceable_pod_takes_share():
    """A pod that its selector keeps off every node has a share meanwhile."""
    count_waiting(lambda spec: spec.get("nodeSelector"))


@mutant(LEAK, "throttling-gated-pod")
def gated_pod_takes_share():
    """A gated pod has a share meanwhile."""
    count_waiting(lambda spec: spec.get("schedulingGates"))


@mutant(OTHER, "throttling-other-schedulers-pod")
def every_schedulers_pod_counted():
    """Pods are counted whatever their schedulerName."""
    replace(Throttler, "_counts", lambda *_: True)


@mutant(OTHER, "throttling-other-throttler")
def every_throttle_enforced():
    """`throttlerName` is not looked at."""

    @around(Throttler, "_on_throttle")
    def _(original, self, old, new):
        original(self, old, new and new | {"spec": new["spec"] | {"throttlerName": self.args.name}})


@mutant(OTHER, "throttling-limit-lowered")
def excess_pods_deleted():
    """Pods are deleted when a threshold falls below what is used."""

    @around(Throttler, "_on_throttle")
    def _(original, self, old, new):
        original(self, old, new)
        for one in self.usage.throttles.values():
            if one.used.get(COUNT, 0) > one.threshold.limit.get(COUNT, 99):
                victim = next(tracked.pod for tracked in one.pods if tracked.progress is PodProgress.BOUND)
                self.handle.spawn(_delete(self.handle.client, victim), "excess")


async def _delete(client, pod):
    try:
        await client.delete(PODS, pod.key, grace=0)
    except status.NotFoundError:
        return


@mutant(IGNORED_FIELD, "throttling-unselected-pod")
def pod_selector_ignored():
    """Every pod in scope is selected."""
    misselect(lambda terms, _: [term._replace(pods={}) for term in terms])


@mutant(OTHER, "throttling-other-namespace")
def throttle_spans_namespaces():
    """A Throttle selects pods in every namespace."""
    misselect(lambda terms, _: [term._replace(namespace="") for term in terms])


@mutant(IGNORED_FIELD, "throttling-terms-are-alternatives")
def later_terms_ignored():
    """Only the first term is read."""
    misselect(lambda terms, _: terms[:1])


@mutant(OTHER, "throttling-no-terms")
def no_terms_select_all():
    """A selector without terms selects every pod."""
    misselect(lambda terms, obj: terms or [SelectorTerm(obj["metadata"].get("namespace", ""), {}, {})])


@mutant(OTHER, "throttling-empty-term")
def empty_term_selects_none():
    """An empty term is dropped."""
    misselect(lambda terms, _: [term for term in terms if term.pods or term.namespaces])


@mutant(IGNORED_FIELD, "throttling-namespaces-add-up")
def cluster_throttle_spans_all():
    """A ClusterThrottle selects every namespace."""
    misselect(lambda terms, _: [term._replace(namespaces={}) for term in terms])


@mutant(OTHER, "throttling-term-halves-go-together")
def term_halves_mixed():
    """Any term's namespace goes with any term's labels."""
    misselect(lambda terms, _: [one._replace(pods=other.pods) for one in terms for other in terms])


@mutant(OTHER, "throttling-invalid-selector")
def invalid_selector_fails_all():
    """An invalid selector makes every attempt fail."""

    @around(Throttler, "pre_filter")
    def _(original, self, pod, state):
        if any(one.problems for one in self.usage.throttles.values()):
            raise SchedulingError("a selector is invalid")
        return original(self, pod, state)


@mutant(OTHER, "throttling-preempts-nothing")
def throttled_pod_preempts():
    """A throttle's refusal is taken for one that preemption may lift."""

    @around(NodeChooser, "select")
    def _(original, self, profile, pod, state):
        choice = original(self, profile, pod, state)
        if isinstance(choice, Diagnosis) and choice.plugins == {Throttler.name}:
            state["framework/filters"] = [profile.plugins["NodeResourcesFit"]]
            choice.nodes = dict.fromkeys(self._cache.nodes, Refusal("throttled", resolvable=True))
        return choice


@mutant(OTHER, "throttling-says-exceeds")
def no_warning_for_oversized_pod():
    """A pod that can never fit gets no Warning."""
    around(Handle, "record")(
        lambda original, *args, **keys: args[2] == plugin.TOO_BIG or original(*args, **keys)
    )


@mutant(OTHER, "throttling-says-insufficient-then-active")
def never_says_active():
    """A full throttle is called insufficient."""

    @around(ThrottleState, "verdict")
    def _(original, self, amount):
        return (
            ThrottleVerdict.INSUFFICIENT
            if (verdict := original(self, amount)) is ThrottleVerdict.ACTIVE
            else verdict
        )


@mutant(OTHER, "throttling-says-all-in-order")
def reasons_sorted():
    """The reasons come in alphabetical order."""
    around(Throttler, "_explain")(lambda original, *args: ", ".join(sorted(original(*args).split(", "))))


@mutant(OTHER, "throttling-status-comes-to-rest")
def status_redated_on_a_timer():
    """`calculatedAt` is written afresh twice a second."""

    @around(status, "status_of")
    def _(original, throttle):
        made = original(throttle)
        made["calculatedThreshold"]["calculatedAt"] = timestamp()
        return made

    @around(Throttler, "_recalculate")
    async def _(_original, self, key):
        self._statuses.add(key)
        return 0.5 if key in self.usage.throttles else None


@mutant(OTHER, "throttling-basic")
def nothing_throttled():
    """The throttles' status is kept, but no pod is refused."""

    @around(Throttler, "pre_filter")
    def _(original, self, pod, state):
        original(self, pod, state)
