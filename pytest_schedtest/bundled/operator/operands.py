"""Orders the creation and deletion of operands. An operand is a group of objects that the operator owns."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from graphlib import TopologicalSorter
from typing import Generic, TypeVar

from pytest_schedtest.kube.errors import KubeError

T = TypeVar("T")


class Requeue(Enum):
    """Says when an operand ends the reconcile and asks for another."""

    ON_ERROR = auto()
    ON_CHANGE = auto()
    """Requeues after a write too, so that the next operands start from the current state."""


@dataclass(frozen=True, kw_only=True)
class Operand(Generic[T]):
    """A group of objects that the operator manages. `ensure` returns whether it wrote anything."""

    ensure: Callable[[T], Awaitable[bool]]
    delete: Callable[[T], Awaitable[None]]
    is_ready: Callable[[T], bool] = lambda _: True
    requires: tuple[str, ...] = ()
    """The operands that must be ready before this one is created."""
    cleanup_requires: tuple[str, ...] = ()
    """The operands that must be deleted before this one."""
    requeue: Requeue = Requeue.ON_ERROR


@dataclass
class ReconcileResult:
    """Holds the errors and the unready operands of one reconcile, by operand name."""

    errors: dict[str, KubeError] = field(default_factory=dict)
    unready: set[str] = field(default_factory=set)
    """The operands that are not ready, including those that failed or that waited for another."""
    requeue: bool = False


class OperandGraph(Generic[T]):
    """Runs operands in dependency order. Raises ValueError if a requirement is unknown or circular."""

    def __init__(self, operands: Mapping[str, Operand[T]]) -> None:
        self._operands = operands
        self._forward = _in_order({name: operand.requires for name, operand in operands.items()})
        self._backward = _in_order({name: operand.cleanup_requires for name, operand in operands.items()})

    async def ensure(self, desired: T) -> ReconcileResult:
        """Creates or updates each operand. A failed or unready one blocks only those that require it."""
        result = ReconcileResult(unready=set(self._operands))
        for name in self._forward:
            operand = self._operands[name]
            if not result.unready.isdisjoint(operand.requires):
                continue
            try:
                changed = await operand.ensure(desired)
            except KubeError as error:
                result.errors[name] = error
                continue
            if operand.is_ready(desired):
                result.unready.remove(name)
            if changed and operand.requeue is Requeue.ON_CHANGE:
                result.requeue = True
                break
        return result

    async def clean_up(self, desired: T) -> ReconcileResult:
        """Deletes each operand, and stops at the first error."""
        for name in self._backward:
            try:
                await self._operands[name].delete(desired)
            except KubeError as error:
                return ReconcileResult({name: error}, {name})
        return ReconcileResult()


def _in_order(graph: Mapping[str, Iterable[str]]) -> list[str]:
    if unknown := {name for names in graph.values() for name in names} - set(graph):
        raise ValueError(f"no operand is named {', '.join(sorted(unknown))}")
    return list(TopologicalSorter(graph).static_order())
