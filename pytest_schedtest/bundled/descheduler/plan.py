"""Tracks one round's evictions: which pods may still be evicted, and where each would go."""

import logging
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, cached_property
from math import floor
from typing import Any, NamedTuple

from pytest_schedtest.bundled.descheduler.config.args import LowUtilizationArgs
from pytest_schedtest.bundled.descheduler.config.fields import Percentages
from pytest_schedtest.bundled.descheduler.config.settings import DeschedulerSettings, Strategy
from pytest_schedtest.bundled.descheduler.fit.node_fit import NodeFit
from pytest_schedtest.bundled.descheduler.fit.node_sets import ANY_NODE, NodeIndex, NodeSet, union
from pytest_schedtest.bundled.descheduler.fit.resources import FreeResources
from pytest_schedtest.bundled.descheduler.protection import is_in_scope, protection_of
from pytest_schedtest.bundled.descheduler.snapshot import ClusterSnapshot, NodeInfo, PlacedPod, total_of
from pytest_schedtest.bundled.unsupported import unsupported_fields

_log = logging.getLogger(__name__)


class Move(NamedTuple):
    """An eviction to request. The pod fits on `destination`, but the scheduler may choose another node."""

    pod: PlacedPod
    destination: NodeInfo | None
    """The node that the pod fits on, or None if the pod has finished or fits nowhere else."""
    reason: str

    def __str__(self) -> str:
        text = f"{self.pod} from {self.pod.node}: {self.reason}"
        if self.destination:
            return f"{text}; it fits on {self.destination.name}"
        return text if self.pod.finished else f"{text}; no other node is known to fit it, and nodeFit is off"


def ceiling(node: NodeInfo, resource: str, thresholds: Percentages) -> int:
    """Returns the most that a node can hold of a resource without being above the threshold."""
    return floor(node.allocatable.get(resource, 0) * _fraction(thresholds[resource]))


@cache
def _fraction(percentage: float) -> Fraction:
    """Converts a percentage to an exact fraction, so that a node at 70% is not above a 70% threshold."""
    return Fraction(str(percentage)) / 100


class EvictionPlan:
    """Tracks a round's evictions and limits. A move uses limits and room only after `carry_out`."""

    def __init__(self, snapshot: ClusterSnapshot, settings: DeschedulerSettings) -> None:
        self.snapshot = snapshot
        self.settings = settings
        self.index = NodeIndex(snapshot.nodes)
        selected = self.index.meeting(settings.node_labels)
        self.sources = [node for node in snapshot.nodes if node.bit & selected and node.is_ready]
        self.destinations = union(node.bit for node in self.sources if node.is_usable)
        self.moves: list[Move] = []
        self._asked: set[str] = set()
        self._counts: Counter[tuple[str, str]] = Counter()
        self._below_busy: dict[int, FreeResources] = {}

    @property
    def is_at_limit(self) -> bool:
        limit = self.settings.limits.per_round
        return limit is not None and len(self.moves) >= limit

    def may_evict(self, pod: PlacedPod, strategy: Strategy[Any]) -> bool:
        if pod.uid in self._asked or not is_in_scope(pod, strategy, self.snapshot):
            return False
        if protection := protection_of(pod, strategy.evictor, self.snapshot):
            _log.debug("pod %s stays, as it is protected (%s)", pod, protection)
        return not protection

    def made_busy_by(self, pod: PlacedPod, args: LowUtilizationArgs) -> NodeSet:
        """Returns the nodes that would be above `targetThresholds` with the pod."""

        def room(node: NodeInfo, resource: str) -> int:
            taken = node.load.get(resource, 0) + total_of(node.nominated).get(resource, 0)
            return ceiling(node, resource, args.target_thresholds) - taken

        if id(args) not in self._below_busy:
            self._below_busy[id(args)] = FreeResources(self.snapshot, args.target_thresholds, room)
        return self._below_busy[id(args)].short_of(pod.requests)

    def would_be_undone_on(self, pod: PlacedPod) -> NodeSet:
        """Returns the nodes that the pod would make busy, so that another strategy would undo its move."""
        enabled = (strategy.args for strategy in self.settings.strategies)
        return union(self.made_busy_by(pod, args) for args in enabled if isinstance(args, LowUtilizationArgs))

    def propose(self, pod: PlacedPod, among: NodeSet, reason: str) -> Iterator[Move]:
        """Yields a move if the eviction limits allow it and the pod fits on one of the nodes in `among`."""
        if self._may_ask(pod) and (destination := self._destination(pod, among)):
            self._asked.add(pod.uid)
            yield Move(pod, None if pod.finished else destination, reason)

    def propose_removal(
        self, pod: PlacedPod, reason: str, strategy: Strategy[Any], among: NodeSet = ANY_NODE
    ) -> Iterator[Move]:
        """Yields a move like `propose`. With 2+ nodes and no `nodeFit`, the pod need not fit elsewhere."""
        yield from self.propose(pod, among, reason)
        if not strategy.evictor.node_fit and len(self.sources) > 1 and self._may_ask(pod):
            self._asked.add(pod.uid)
            yield Move(pod, None, reason)

    def carry_out(self, move: Move) -> None:
        self.moves.append(move)
        self._counts.update(self._limits(move.pod).keys())
        if move.pod.finished:
            return
        self.fit.reserve(move.pod, move.destination)
        if move.destination:
            for free in self._below_busy.values():
                free.take(move.destination, move.pod.requests)
        self.snapshot.move(move.pod, move.destination)

    def is_last(self, pod: PlacedPod) -> bool:
        """Returns whether the last move that was carried out was this pod's."""
        return bool(self.moves) and self.moves[-1].pod is pod

    def _may_ask(self, pod: PlacedPod) -> bool:
        limits = self._limits(pod).items()
        is_at_limit = any(most is not None and self._counts[count] >= most for count, most in limits)
        if is_at_limit or pod.uid in self._asked:
            return False
        if fields := unsupported_fields(pod.obj):
            self._asked.add(pod.uid)
            _log.warning("pod %s stays, as this descheduler does not understand %s", pod, ", ".join(fields))
        return not fields

    def _destination(self, pod: PlacedPod, among: NodeSet) -> NodeInfo | None:
        places = self.fit.places(pod, among & self.destinations)
        return self.snapshot.nodes[(places & -places).bit_length() - 1] if places else None

    def _limits(self, pod: PlacedPod) -> dict[tuple[str, str], int | None]:
        limits = self.settings.limits
        return {
            ("node", pod.node): limits.per_node,
            ("namespace", pod.namespace): limits.per_namespace,
            ("workload", pod.workload): limits.per_workload,
        }

    @cached_property
    def fit(self) -> NodeFit:
        """The index of where pods fit. It is built on first use, since most rounds move no pod."""
        return NodeFit(self.snapshot, self.index)
