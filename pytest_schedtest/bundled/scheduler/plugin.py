"""What a plugin is: a class that overrides the extension points that it needs."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, Any, ClassVar, Final, NamedTuple

from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.files.validation import Model
from pytest_schedtest.kube.resources import NODES, PODS, Resource

if TYPE_CHECKING:
    from pytest_schedtest.bundled.scheduler.handle import Handle

MAX_SCORE = 100
OWN_POD = Resource("", "v1", "own-pod", "Pod", namespaced=True)
"""Stands for a change to the waiting pod itself. One to its spec or labels wakes it in any case."""

State = dict[str, Any]
"""Lasts for one attempt. A plugin keeps what it has worked out under its own name."""


class Skip(Enum):
    """From `pre_filter` or `pre_score`: the plugin has nothing to say about this pod."""

    SKIP = "skip"


SKIP: Final = Skip.SKIP


@dataclass(slots=True)
class Refusal:
    """A plugin's no. `resolvable` means that removing pods from the node might lift it."""

    reason: str
    resolvable: bool = False
    plugin: str = ""


class Wait(NamedTuple):
    """From `permit`: hold the pod until `Handle.allow` or `Handle.reject`, and reject it after so long."""

    seconds: float


class Wake(NamedTuple):
    """Changes to a resource that may help a pod which the plugin refused.

    `hint(pod, old, new)` says whether this one may; `old` is None for an addition and `new` for a deletion.
    For `PODS` and `OWN_POD` they are `Pod`s, and otherwise API objects. `PODS` are those with a node: bound,
    reserved or nominated. A hint that says no wrongly loses a wake-up, so when in doubt say yes.
    """

    resource: Resource
    hint: Callable[[Pod, Any, Any], bool] = lambda *_: True
    when: Callable[[Any, Any], bool] = lambda *_: True
    """Whether a change can help any pod at all. If not, thousands of parked pods need not be gone through."""


@dataclass
class Diagnosis:
    """Why a pod fits nowhere."""

    nodes: dict[str, Refusal] = field(default_factory=dict)
    outright: Refusal | None = None
    """A refusal that came before any node was tried."""
    plugins: set[str] = field(default_factory=set)
    """Whose wake-ups the pod waits for. A PostFilter plugin adds any other that it finds in the way."""


class Plugin:
    """Everything up to `permit` runs without a pause, on a cache that stands still meanwhile."""

    name: ClassVar[str]
    weight: ClassVar[int] = 1
    """Of its score, unless the profile gives another."""
    arguments: ClassVar[type[Model]] = Model
    """The model of its `pluginConfig` args."""

    def __init__(self, handle: "Handle", args: Any) -> None:
        self.handle = handle
        self.args = args

    def wakes_on(self) -> Iterable[Wake]:
        return [Wake(NODES), Wake(PODS), Wake(OWN_POD)]

    def signature(self, pod: Pod) -> Hashable | None:
        """All that its filter and score use of the pod, if they use nothing else but the one node.

        Their results are then kept for pods with the same signature, until that node changes.
        """

    def pre_enqueue(self, pod: Pod) -> Refusal | None:
        """Keep a pod out of the queue, with no attempt and no report."""

    def queue_sort(self, pod: Pod, since: float) -> tuple[float, ...]:
        """The pod with the lowest key is tried first."""
        return (since,)

    def pre_filter(self, pod: Pod, state: State) -> Refusal | Skip | None:
        """Prepare for `filter`, or refuse every node at once."""

    def filter(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        """A plugin that counts pods in `pre_filter` must allow for `node.supposed`."""

    def post_filter(self, pod: Pod, state: State, diagnosis: Diagnosis) -> str | None:
        """For a pod that fits nowhere: the node to nominate, if room is being made there."""

    def pre_score(self, pod: Pod, state: State) -> Skip | None:
        """Prepare for `score`."""

    def score(self, pod: Pod, state: State, node: Node) -> float:
        """From 0 to 100, unless `normalize_score` makes it so."""
        return 0

    def normalize_score(self, scores: list[float]) -> list[float]:
        return scores

    def reserve(self, pod: Pod, state: State, node: str) -> Refusal | None:
        """The pod has a node, and its bind is still to come."""

    def unreserve(self, pod: Pod, state: State, node: str) -> None:
        """The bind will not come. It is called even if this plugin's `reserve` was not."""

    def permit(self, pod: Pod, state: State, node: str) -> Refusal | Wait | None:
        """Allow, reject or hold the pod."""

    async def pre_bind(self, pod: Pod, state: State, node: str) -> None:
        """Raise to give up this attempt; the pod is tried again after back-off."""

    async def bind(self, pod: Pod, state: State, node: str) -> bool:
        """Whether this plugin bound the pod. If not, the next one is asked."""
        return False

    async def post_bind(self, pod: Pod, state: State, node: str) -> None:
        """The pod is bound."""


class SchedulingError(Exception):
    """An attempt came to nothing, for a reason that the next may not meet."""
