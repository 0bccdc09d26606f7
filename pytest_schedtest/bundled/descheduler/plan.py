"""One round's books: what may still be evicted, and where it would go."""

import logging
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from math import floor
from typing import NamedTuple

from pytest_schedtest.bundled.descheduler.fit import Fit
from pytest_schedtest.bundled.descheduler.headroom import Headroom
from pytest_schedtest.bundled.descheduler.node_sets import NodeIndex, NodeSet, union
from pytest_schedtest.bundled.descheduler.protection import is_in_scope, protection_of
from pytest_schedtest.bundled.descheduler.settings import BusyNodes, Removal, Settings, Shares, Strategy
from pytest_schedtest.bundled.descheduler.snapshot import (
    Node,
    Resident,
    Snapshot,
    is_ready,
    is_usable,
    total_of,
)
from pytest_schedtest.bundled.unsupported import unsupported_fields

_log = logging.getLogger(__name__)


class Move(NamedTuple):
    """An eviction to ask for. The scheduler has the last word on `destination`."""

    pod: Resident
    destination: Node | None
    """None if the pod has finished or fits nowhere else."""
    reason: str

    def __str__(self) -> str:
        text = f"{self.pod} from {self.pod.node}: {self.reason}"
        if self.destination:
            return f"{text}; it fits on {self.destination.name}"
        return text if self.pod.finished else f"{text}; no other node is known to fit it, and nodeFit is off"


def ceiling(node: Node, resource: str, shares: Shares) -> int:
    """The most that a node can hold of a resource without being above its share."""
    return floor(node.allocatable.get(resource, 0) * shares[resource])


class Plan:
    """A move counts only once `carry_out` is told of it, so a refused one uses up no limit and no room."""

    def __init__(self, snapshot: Snapshot, settings: Settings) -> None:
        self.snapshot = snapshot
        self.settings = settings
        self.index = NodeIndex(snapshot.nodes)
        selected = self.index.meeting(settings.node_labels)
        self.sources = [node for node in snapshot.nodes if node.bit & selected and is_ready(node.obj)]
        self.destinations = union(node.bit for node in self.sources if is_usable(node.obj))
        self.moves: list[Move] = []
        self._asked: set[str] = set()
        self._counts: Counter[tuple[str, str]] = Counter()
        self._below_busy: dict[int, Headroom] = {}

    @property
    def is_spent(self) -> bool:
        total = self.settings.limits.total
        return total is not None and len(self.moves) >= total

    def may_evict(self, pod: Resident, strategy: Strategy) -> bool:
        if pod.uid in self._asked or not is_in_scope(pod, strategy.scope, self.snapshot):
            return False
        if protection := protection_of(pod, strategy.protections, self.snapshot):
            _log.debug("pod %s stays, as it is protected (%s)", pod, protection)
        return not protection

    def made_busy_by(self, pod: Resident, strategy: BusyNodes) -> NodeSet:
        if id(strategy) not in self._below_busy:

            def room(node: Node, resource: str) -> int:
                taken = node.load.get(resource, 0) + total_of(node.nominated).get(resource, 0)
                return ceiling(node, resource, strategy.busy) - taken

            self._below_busy[id(strategy)] = Headroom(self.snapshot, strategy.busy, room)
        return self._below_busy[id(strategy)].short_of(pod.requests)

    def sent_back_from(self, pod: Resident) -> NodeSet:
        """Returns the nodes that the pod would make busy, so that another strategy would undo its move."""
        balancers = (other for other in self.settings.strategies if isinstance(other, BusyNodes))
        return union(self.made_busy_by(pod, balancer) for balancer in balancers)

    def propose(self, pod: Resident, among: NodeSet, reason: str) -> Iterator[Move]:
        """One move, if the limits allow it and the pod fits on one of those nodes."""
        if self._may_ask(pod) and (destination := self._destination(pod, among)):
            self._asked.add(pod.uid)
            yield Move(pod, None if pod.finished else destination, reason)

    def propose_removal(
        self, pod: Resident, among: NodeSet, reason: str, strategy: Removal
    ) -> Iterator[Move]:
        """Like `propose`, but without `needs_fit` the pod goes in any case, unless there is only one node."""
        yield from self.propose(pod, among, reason)
        if not strategy.needs_fit and len(self.sources) > 1 and self._may_ask(pod):
            self._asked.add(pod.uid)
            yield Move(pod, None, reason)

    def carry_out(self, move: Move) -> None:
        self.moves.append(move)
        self._counts.update(self._limits(move.pod).keys())
        if move.pod.finished:
            return
        self.fit.promise(move.pod, move.destination)
        if move.destination:
            for headroom in self._below_busy.values():
                headroom.take(move.destination, move.pod.requests)
        self.snapshot.move(move.pod, move.destination)

    def is_last(self, pod: Resident) -> bool:
        """Whether it is the pod of the latest move that was carried out."""
        return bool(self.moves) and self.moves[-1].pod is pod

    def _may_ask(self, pod: Resident) -> bool:
        limits = self._limits(pod).items()
        is_at_limit = any(most is not None and self._counts[count] >= most for count, most in limits)
        if is_at_limit or pod.uid in self._asked:
            return False
        if fields := unsupported_fields(pod.obj):
            self._asked.add(pod.uid)
            _log.warning("pod %s stays, as this descheduler does not understand %s", pod, ", ".join(fields))
        return not fields

    def _destination(self, pod: Resident, among: NodeSet) -> Node | None:
        places = self.fit.places(pod, among & self.destinations)
        return self.snapshot.nodes[(places & -places).bit_length() - 1] if places else None

    def _limits(self, pod: Resident) -> dict[tuple[str, str], int | None]:
        limits = self.settings.limits
        return {
            ("node", pod.node): limits.per_node,
            ("namespace", pod.namespace): limits.per_namespace,
            ("workload", pod.workload): limits.per_workload,
        }

    @cached_property
    def fit(self) -> Fit:
        """Most rounds find nothing to move, and never need it."""
        return Fit(self.snapshot, self.index)
