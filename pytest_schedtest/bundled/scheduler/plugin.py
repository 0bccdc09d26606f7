"""The base class of scheduler plugins."""

from collections.abc import Hashable, Iterable
from typing import Any, ClassVar

from pytest_schedtest.bundled.scheduler.handle import Handle
from pytest_schedtest.bundled.scheduler.interface import OWN_POD, Diagnosis, Refusal, Skip, State, Wait, Wake
from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.files.validation import Model
from pytest_schedtest.kube.resources import NODES, PODS


class Plugin:
    """The base class of scheduler plugins. A plugin overrides the extension points that it needs.

    The points up to `permit` are not coroutines, so the cache does not change while they run.
    """

    name: ClassVar[str]
    weight: ClassVar[int] = 1
    """The weight of the plugin's score, unless the profile sets another."""
    arguments: ClassVar[type[Model]] = Model
    """The model that validates the plugin's `args` in `pluginConfig`."""

    def __init__(self, handle: Handle, args: Any) -> None:
        self.handle = handle
        self.args = args

    def wakes_on(self) -> Iterable[Wake]:
        return [Wake(NODES), Wake(PODS), Wake(OWN_POD)]

    def signature(self, pod: Pod) -> Hashable | None:
        """Returns every value that `filter` and `score` read from the pod, or None.

        Return a signature only if they read nothing else but the one node. Their results are then cached for
        pods with the same signature, until that node changes.
        """

    def pre_enqueue(self, pod: Pod) -> Refusal | None:
        """Returns a refusal to keep the pod out of the queue. It then gets no attempt and no condition."""

    def queue_sort(self, pod: Pod, since: float) -> tuple[float, ...]:
        """Returns the pod's sort key. The pod with the lowest key is tried first."""
        return (since,)

    def pre_filter(self, pod: Pod, state: State) -> Refusal | Skip | None:
        """Prepares for `filter`. It may return a refusal for every node, or SKIP to skip `filter`."""

    def filter(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        """Returns a refusal if the pod can't run on the node.

        A plugin that counts pods in `pre_filter` must adjust its counts by `node.supposed`.
        """

    def post_filter(self, pod: Pod, state: State, diagnosis: Diagnosis) -> str | None:
        """Runs if the pod fits on no node. Returns the node to nominate, if room is being made on one."""

    def protects(self, victim: Pod, pod: Pod) -> bool:
        """Returns True to keep DefaultPreemption from preempting `victim` for `pod`."""
        return False

    def pre_score(self, pod: Pod, state: State) -> Skip | None:
        """Prepares for `score`. It may return SKIP to skip `score`."""

    def score(self, pod: Pod, state: State, node: Node) -> float:
        """Returns a score from 0 to 100, or a raw score that `normalize_score` brings into that range."""
        return 0

    def normalize_score(self, scores: list[float]) -> list[float]:
        return scores

    def reserve(self, pod: Pod, state: State, node: str) -> Refusal | None:
        """Runs when a node has been chosen, before the bind. A refusal ends the attempt."""

    def unreserve(self, pod: Pod, state: State, node: str) -> None:
        """Runs if the attempt ends without a bind, even if this plugin's `reserve` was not called."""

    def permit(self, pod: Pod, state: State, node: str) -> Refusal | Wait | None:
        """Returns None to allow the pod, a refusal to reject it, or a Wait to hold it."""

    async def pre_bind(self, pod: Pod, state: State, node: str) -> None:
        """Runs before the bind. An exception ends the attempt, and the pod is tried again after back-off."""

    async def bind(self, pod: Pod, state: State, node: str) -> bool:
        """Returns whether this plugin bound the pod. If it did not, the next plugin is called."""
        return False

    async def post_bind(self, pod: Pod, state: State, node: str) -> None:
        """Runs after the pod has been bound."""
