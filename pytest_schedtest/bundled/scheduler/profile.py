"""One scheduler name's plugins, and running them in order."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from pytest_schedtest.bundled.scheduler.handle import Handle
from pytest_schedtest.bundled.scheduler.layout import Layout
from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.plugin import (
    SKIP,
    Diagnosis,
    Plugin,
    Refusal,
    SchedulingError,
    State,
    Wait,
    Wake,
)
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.resources import Resource

_FILTERS = "framework/filters"
_log = logging.getLogger(__name__)


class Profile:
    """`at` has the plugins of each extension point, by the name of its method."""

    def __init__(self, layout: Layout, handle: Handle) -> None:
        self.name = layout.name
        self.share_to_score = layout.share_to_score
        self.weights = layout.weights
        self.plugins = {name: kind(handle, layout.args[name]) for name, kind in layout.kinds.items()}
        self.at = {point: [self.plugins[name] for name in names] for point, names in layout.points.items()}
        self.hints: defaultdict[Resource, defaultdict[str, list[Callable[[Pod, Any, Any], bool]]]]
        self.hints = defaultdict(lambda: defaultdict(list))
        self._wakes: defaultdict[tuple[Resource, str], list[Wake]] = defaultdict(list)
        for plugin in self.plugins.values():
            for wake in plugin.wakes_on():
                self.hints[wake.resource][plugin.name].append(wake.hint)
                self._wakes[wake.resource, plugin.name].append(wake)
        self._cache = handle.cache

    def concerns(self, plugin: str, resource: Resource, old: Any, new: Any) -> bool:
        return any(wake.when(old, new) for wake in self._wakes[resource, plugin])

    def pre_enqueue(self, pod: Pod) -> Refusal | None:
        for plugin in self.at["pre_enqueue"]:
            if refusal := plugin.pre_enqueue(pod):
                return _signed(refusal, plugin)
        return None

    def pre_filter(self, pod: Pod, state: State) -> Refusal | None:
        skipped = set()
        for plugin in self.at["pre_filter"]:
            answer = plugin.pre_filter(pod, state)
            if answer is SKIP:
                skipped.add(plugin.name)
            elif answer:
                return _signed(answer, plugin)
        state[_FILTERS] = [plugin for plugin in self.at["filter"] if plugin.name not in skipped]
        return None

    def filters(self, state: State) -> list[Plugin]:
        """Those that have something to say in this attempt."""
        return state[_FILTERS]  # type: ignore[no-any-return]

    def scorers(self, pod: Pod, state: State) -> list[Plugin]:
        skipped = {plugin.name for plugin in self.at["pre_score"] if plugin.pre_score(pod, state) is SKIP}
        return [plugin for plugin in self.at["score"] if plugin.name not in skipped]

    def refusal_on(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        """The pod must fit both with and without the node's nominees, who may or may not arrive."""
        filters = self.filters(state)
        if nominees := self.nominees_before(pod, node.name):
            return first_refusal(filters, pod, state, node.supposing(added=nominees)) or first_refusal(
                filters, pod, state, node
            )
        return first_refusal(filters, pod, state, node)

    def nominees_before(self, pod: Pod, node: str) -> list[Pod]:
        """The nominees whose room on a node this pod may not take."""
        return [
            other
            for other in self._cache.nominees.values()
            if other.node == node and other.priority >= pod.priority and other.uid != pod.uid
        ]

    def lasting_refusal(self, pod: Pod, node: Node) -> Refusal | None:
        """A refusal that rests on this node alone, and that removing pods would not lift."""
        for plugin in self.at["filter"]:
            state: State = {}
            if plugin.signature(pod) is not None and not plugin.pre_filter(pod, state):
                refusal = plugin.filter(pod, state, node)
                if refusal and not refusal.resolvable:
                    return _signed(refusal, plugin)
        return None

    def post_filter(self, pod: Pod, state: State, diagnosis: Diagnosis) -> str:
        for plugin in self.at["post_filter"]:
            if node := plugin.post_filter(pod, state, diagnosis):
                return node
        return ""

    def reserve(self, pod: Pod, state: State, node: str) -> Refusal | None:
        for plugin in self.at["reserve"]:
            if refusal := plugin.reserve(pod, state, node):
                return _signed(refusal, plugin)
        return None

    def unreserve(self, pod: Pod, state: State, node: str) -> None:
        for plugin in reversed(self.at["reserve"]):
            try:
                plugin.unreserve(pod, state, node)
            except Exception:  # noqa: BLE001 - the others must still give back what they hold.
                _log.exception("%s can't unreserve pod %s", plugin.name, pod)

    def permit(self, pod: Pod, state: State, node: str) -> Refusal | dict[str, float]:
        """A refusal, or how long each plugin would hold the pod."""
        waits = {}
        for plugin in self.at["permit"]:
            answer = plugin.permit(pod, state, node)
            if isinstance(answer, Wait):
                waits[plugin.name] = answer.seconds
            elif answer:
                return _signed(answer, plugin)
        return waits

    async def bind(self, pod: Pod, state: State, node: str) -> None:
        for plugin in self.at["bind"]:
            if await plugin.bind(pod, state, node):
                return
        raise SchedulingError("every bind plugin declined the pod")

    async def notify(self, point: str, pod: Pod, state: State, node: str) -> None:
        """Run `pre_bind` or `post_bind`."""
        for plugin in self.at[point]:
            await getattr(plugin, point)(pod, state, node)


def first_refusal(filters: Iterable[Plugin], pod: Pod, state: State, node: Node) -> Refusal | None:
    for plugin in filters:
        if refusal := plugin.filter(pod, state, node):
            return _signed(refusal, plugin)
    return None


def _signed(refusal: Refusal, plugin: Plugin) -> Refusal:
    refusal.plugin = plugin.name
    return refusal
