"""Tries out where several pods would go, without reserving, waking or evicting anything."""

from collections.abc import Callable, Iterable

from pytest_schedtest.bundled.scheduler.cache import Cache
from pytest_schedtest.bundled.scheduler.interface import Diagnosis
from pytest_schedtest.bundled.scheduler.pods import Pod

ChooseNode = Callable[..., str | Diagnosis]
"""Runs a pod's scheduling cycle up to Reserve, and with `preempt=True` its PostFilter too."""


class Trial:
    """Places waiting pods in the cache one by one, so that each sees those before it. See `Handle.trial`.

    Reserve is not run. So the pods don't compete for what only a plugin's `reserve` takes, such as devices.
    """

    def __init__(self, cache: Cache, choose_node: ChooseNode, pods: Iterable[Pod]) -> None:
        self.placed: list[Pod] = []
        """The pods that have been placed. The `node` of each is where it would go."""
        self.victims: dict[str, list[Pod]] = {}
        """For the UID of each pod that needs a preemption, the pods that would have to be deleted for it."""
        self._cache = cache
        self._choose_node = choose_node
        # The room of a pod's nomination must not keep out the pods that are placed before it.
        self._nominees = {pod.uid: cache.nominees[pod.uid] for pod in pods if pod.uid in cache.nominees}
        for nominee in self._nominees.values():
            cache.nominate(nominee, "")

    def place(self, pod: Pod, *, preempt: bool = False) -> Diagnosis | None:
        """Places a pod, on its nominated node if it fits there. Returns why it fits nowhere, if so."""
        if nominee := self._nominees.get(pod.uid):
            self._cache.nominate(pod, nominee.node)
        try:
            choice = self._choose_node(pod, preempt=preempt)
        finally:
            self._cache.nominate(pod, "")
        if isinstance(choice, Diagnosis):
            return choice
        self.placed.append(pod.on(choice))
        self._cache.place(self.placed[-1], reserved=True)
        return None

    def undo(self) -> None:
        for pod in self.placed:
            self._cache.remove(pod.uid)
        for nominee in self._nominees.values():
            self._cache.nominate(nominee, nominee.node)
