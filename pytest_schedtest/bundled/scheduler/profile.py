"""Runs the plugins of one profile at each extension point."""

import logging
from collections import defaultdict
from collections.abc import Iterable

from pytest_schedtest.bundled.scheduler.handle import Handle, SharedServices
from pytest_schedtest.bundled.scheduler.interface import (
    SKIP,
    Diagnosis,
    Refusal,
    SchedulingError,
    State,
    Wait,
    Wake,
)
from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.plugin import Plugin
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.bundled.scheduler.resolver import ResolvedProfile
from pytest_schedtest.kube.resources import Resource

_FILTERS = "framework/filters"
_log = logging.getLogger(__name__)


class Profile:
    """Runs a profile's plugins. `at` lists them by extension point, and `wakes` their queueing hints."""

    def __init__(self, config: ResolvedProfile, services: SharedServices) -> None:
        self.name = config.name
        self.percentage_to_score = config.percentage_to_score
        self.weights = config.weights
        handle = Handle(services, self)
        self.plugins = {name: plugin(handle, config.args[name]) for name, plugin in config.classes.items()}
        self.at = {point: [self.plugins[name] for name in names] for point, names in config.points.items()}
        self.wakes: dict[Resource, dict[str, list[Wake]]] = defaultdict(dict)
        for plugin in self.plugins.values():
            for wake in plugin.wakes_on():
                self.wakes[wake.resource].setdefault(plugin.name, []).append(wake)
        self._cache = services.cache
        self._protectors = [one for one in self.plugins.values() if type(one).protects is not Plugin.protects]

    def pre_enqueue(self, pod: Pod) -> Refusal | None:
        for plugin in self.at["pre_enqueue"]:
            if refusal := plugin.pre_enqueue(pod):
                return _with_plugin_name(refusal, plugin)
        return None

    def pre_filter(self, pod: Pod, state: State) -> Refusal | None:
        skipped = set()
        for plugin in self.at["pre_filter"]:
            answer = plugin.pre_filter(pod, state)
            if answer is SKIP:
                skipped.add(plugin.name)
            elif answer:
                return _with_plugin_name(answer, plugin)
        state[_FILTERS] = [plugin for plugin in self.at["filter"] if plugin.name not in skipped]
        return None

    def filters(self, state: State) -> list[Plugin]:
        """Returns the Filter plugins that did not return SKIP in this attempt."""
        return state[_FILTERS]  # type: ignore[no-any-return]

    def scorers(self, pod: Pod, state: State) -> list[Plugin]:
        skipped = {plugin.name for plugin in self.at["pre_score"] if plugin.pre_score(pod, state) is SKIP}
        return [plugin for plugin in self.at["score"] if plugin.name not in skipped]

    def refusal_on(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        """Runs the filters with and without the node's nominated pods, since those may never arrive."""
        filters, refusal = self.filters(state), None
        if nominees := self.nominees_before(pod, node.name):
            refusal = first_refusal(filters, pod, state, node.supposing(added=nominees))
        return refusal or first_refusal(filters, pod, state, node)

    def nominees_before(self, pod: Pod, node: str) -> list[Pod]:
        """Returns the other pods that are nominated to the node and have at least this pod's priority."""
        return [
            other
            for other in self._cache.nominees.values()
            if other.node == node and other.priority >= pod.priority and other.uid != pod.uid
        ]

    def unresolvable_refusal(self, pod: Pod, node: Node) -> Refusal | None:
        """Returns a refusal that depends only on this node and that preemption can't resolve, if any."""
        for plugin in self.at["filter"]:
            state: State = {}
            if plugin.signature(pod) is not None and not plugin.pre_filter(pod, state):
                refusal = plugin.filter(pod, state, node)
                if refusal and not refusal.resolvable:
                    return _with_plugin_name(refusal, plugin)
        return None

    def post_filter(self, pod: Pod, state: State, diagnosis: Diagnosis) -> str:
        for plugin in self.at["post_filter"]:
            if node := plugin.post_filter(pod, state, diagnosis):
                return node
        return ""

    def is_protected(self, victim: Pod, pod: Pod) -> bool:
        return any(plugin.protects(victim, pod) for plugin in self._protectors)

    def reserve(self, pod: Pod, state: State, node: str) -> Refusal | None:
        for plugin in self.at["reserve"]:
            if refusal := plugin.reserve(pod, state, node):
                return _with_plugin_name(refusal, plugin)
        return None

    def unreserve(self, pod: Pod, state: State, node: str) -> None:
        for plugin in reversed(self.at["reserve"]):
            try:
                plugin.unreserve(pod, state, node)
            except Exception:  # noqa: BLE001 - the other plugins must still release what they hold
                _log.exception("%s can't unreserve pod %s", plugin.name, pod)

    def permit(self, pod: Pod, state: State, node: str) -> Refusal | dict[str, float]:
        """Returns a refusal, or else the time-out of each plugin that holds the pod."""
        waits = {}
        for plugin in self.at["permit"]:
            answer = plugin.permit(pod, state, node)
            if isinstance(answer, Wait):
                waits[plugin.name] = answer.seconds
            elif answer:
                return _with_plugin_name(answer, plugin)
        return waits

    async def bind(self, pod: Pod, state: State, node: str) -> None:
        for plugin in self.at["bind"]:
            if await plugin.bind(pod, state, node):
                return
        raise SchedulingError("every bind plugin declined the pod")

    async def notify(self, point: str, pod: Pod, state: State, node: str) -> None:
        """Runs the plugins of `pre_bind` or `post_bind`."""
        for plugin in self.at[point]:
            await getattr(plugin, point)(pod, state, node)


def first_refusal(filters: Iterable[Plugin], pod: Pod, state: State, node: Node) -> Refusal | None:
    for plugin in filters:
        if refusal := plugin.filter(pod, state, node):
            return _with_plugin_name(refusal, plugin)
    return None


def _with_plugin_name(refusal: Refusal, plugin: Plugin) -> Refusal:
    refusal.plugin = plugin.name
    return refusal
