"""The bundled scheduler, changed to differ from kube-scheduler wherever Kubernetes' documents allow it.

Like the timer scheduler, it shows that no `must` scenario depends on kube-scheduler's implementation. It
covers the features that the timer scheduler lacks. It may fail a `should` scenario, but no `must` scenario.
"""

import asyncio
import sys
from contextlib import suppress

from defects_preemption import spare
from mutation import around, load_mutants, nothing, replace

from pytest_schedtest.bundled.scheduler.attempt import Attempt
from pytest_schedtest.bundled.scheduler.cache import Cache
from pytest_schedtest.bundled.scheduler.command import main
from pytest_schedtest.bundled.scheduler.interface import Refusal
from pytest_schedtest.bundled.scheduler.node_choice import NodeChooser
from pytest_schedtest.bundled.scheduler.plugins.binder import DefaultBinder
from pytest_schedtest.bundled.scheduler.plugins.pod_affinity import InterPodAffinity
from pytest_schedtest.bundled.scheduler.pod_status import StatusWriter
from pytest_schedtest.bundled.scheduler.preemptor import Preemptor
from pytest_schedtest.bundled.scheduler.queue import SchedulingQueue
from pytest_schedtest.bundled.throttler import status
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.objects import dig

# Each of these mutants changes behaviour that only `should` scenarios check.
BORROWED = [
    "attachments-uncounted",
    "foreign-pods-spared",
    "lowest-spared-first",
    "nomination-not-written",
    "override-laid-over-base",
    "spread-counts-terminating-pods",
    "victim-not-marked",
]


def bind_one_at_a_time():
    """No pod is tried while a bind is under way, and a bind that fails is sent once more as it was."""
    binding = asyncio.Lock()

    @around(DefaultBinder, "bind")
    async def _(original, *arguments):
        async with binding:
            with suppress(KubeError):
                return await original(*arguments)
            return await original(*arguments)

    @around(SchedulingQueue, "pop")
    async def _(original, self):
        entry = await original(self)
        async with binding:
            return entry


def preempt_by_eviction():
    """Victims go through the Eviction API, and no room is kept for the preemptor."""
    replace(Cache, "nominate", nothing)

    @around(Client, "delete")
    def _(_original, self, resource, key, *, uid):
        eviction = {
            "apiVersion": "policy/v1",
            "kind": "Eviction",
            "metadata": {"name": key[1]},
            "deleteOptions": {"preconditions": {"uid": uid}},
        }
        return self.call("POST", resource.path(*key, "eviction"), eviction)


def take_leaving_pods_to_stay():
    """A single pod does not count on the room of one that is leaving. A gang must, or it evicts too many."""
    spare(lambda plugin, _, other: plugin.preemptor.is_leaving(other) and not plugin.handle.current_trial)


def wait_without_a_condition():
    """A pod gets no PodScheduled=False while it waits for a pod to go, or after a rejection at Permit."""
    silent = set()

    @around(NodeChooser, "select")
    def _(original, self, profile, pod, state):
        silent.discard(pod.uid)
        return original(self, profile, pod, state)

    @around(Attempt, "_post_filter")
    def _(original, self, diagnosis):
        leaving_from = {other.node for other in self._cache.pods.values() if other.terminating}
        is_throttled = diagnosis.plugins == {"kube-throttler"}
        if any(is_throttled or diagnosis.nodes.get(node, Refusal("")).resolvable for node in leaving_from):
            silent.add(self._pod.uid)
        original(self, diagnosis)

    @around(Preemptor, "make_room")
    def _(original, self, pod, *rest):
        silent.add(pod.uid)
        original(self, pod, *rest)

    @around(Attempt, "_reject")
    def _(original, self, refusal):
        silent.add(self._pod.uid)
        original(self, refusal)

    @around(StatusWriter, "report")
    def _(original, self, pod, report):
        if pod.uid not in silent:
            original(self, pod, report)


def avoid_nodes_without_topology_key():
    """A pod with anti-affinity goes only to a node that has the topology key of each term."""

    @around(InterPodAffinity, "filter")
    def _(original, self, pod, state, node):
        terms = dig(pod.spec, "affinity", "podAntiAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
        if any(term["topologyKey"] not in node.labels for term in terms or ()):
            return Refusal("node(s) lack the topology key")
        return original(self, pod, state, node)


def show_unused_throttles_as_zero():
    """A throttle that counts no pod shows zeros, where kube-throttler shows nothing."""

    @around(status, "status_of")
    def _(original, account):
        shown = original(account)
        zeros = {"resourceCounts": {"pod": 0}, "resourceRequests": {"cpu": "0"}}
        return shown | {"used": shown["used"] or zeros}


if __name__ == "__main__":
    mutants = load_mutants()
    for name in BORROWED:
        mutants[name].apply()
    bind_one_at_a_time()
    preempt_by_eviction()
    take_leaving_pods_to_stay()
    wait_without_a_condition()
    avoid_nodes_without_topology_key()
    show_unused_throttles_as_zero()
    sys.exit(main(sys.argv[1:]))
