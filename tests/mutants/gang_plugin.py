"""A gang plugin for the bundled scheduler, so that the gang scenarios and driver can run without a Go build.

Running this file starts the bundled scheduler with the plugin.
"""

import sys
from collections import defaultdict

from pytest_schedtest.bundled.scheduler import plugins
from pytest_schedtest.bundled.scheduler.command import main
from pytest_schedtest.bundled.scheduler.sdk import Plugin, Refusal, Resource, Wait, Wake
from pytest_schedtest.kube.resources import NODES, PODS

GROUPS = Resource("scheduling.x-k8s.io", "v1alpha1", "podgroups", "PodGroup", namespaced=True)


def gang_of(pod):
    name = pod.labels.get("scheduling.x-k8s.io/pod-group")
    return name and (pod.namespace, name)


class Gang(Plugin):
    """Members wait at Permit until enough have a node. When one fails, the others give theirs up."""

    name = "Gang"

    def __init__(self, handle, args):
        super().__init__(handle, args)
        self.groups = handle.watch(GROUPS)
        self.waiting = defaultdict(set)

    def wakes_on(self):
        return [Wake(GROUPS), Wake(NODES), Wake(PODS, lambda _pod, old, new: bool(old) and not new)]

    def post_filter(self, pod, _state, _diagnosis):
        self.give_up(gang_of(pod))

    def permit(self, pod, _state, _node):
        gang = gang_of(pod)
        if not gang:
            return None
        if gang not in self.groups:
            return self.without_group()
        spec = self.groups[gang]["spec"]
        if self.is_complete(gang, spec["minMember"]):
            self.let_go(gang)
            return None
        self.waiting[gang].add(pod.uid)
        return Wait(spec["scheduleTimeoutSeconds"])

    def unreserve(self, pod, _state, _node):
        self.give_up(gang_of(pod))

    def without_group(self):
        return Refusal("its PodGroup does not exist")

    def is_complete(self, gang, size):
        return sum(gang_of(pod) == gang for pod in self.handle.cache.pods.values()) >= size

    def let_go(self, gang):
        for uid in self.waiting.pop(gang, ()):
            self.handle.allow(uid, self.name)

    def give_up(self, gang):
        for uid in self.waiting.pop(gang, ()):
            self.handle.reject(uid, self.name, "its gang can't be completed")


def register():
    plugins.OTHERS = (*plugins.OTHERS, Gang)


if __name__ == "__main__":
    register()
    sys.exit(main(sys.argv[1:]))
