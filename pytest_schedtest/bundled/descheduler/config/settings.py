"""The descheduler's settings, which come from its configuration file and from the command line."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from pytest_schedtest.bundled.descheduler.config.args import StrategyArgs
from pytest_schedtest.bundled.descheduler.config.evictor import DefaultEvictorArgs
from pytest_schedtest.bundled.descheduler.config.fields import Count
from pytest_schedtest.bundled.descheduler.config.selectors import LabelSelector, Namespaces
from pytest_schedtest.bundled.descheduler.config.window import DailyWindow
from pytest_schedtest.bundled.election import LeaseConfig
from pytest_schedtest.files.scalars import Duration
from pytest_schedtest.files.validation import Model
from pytest_schedtest.kube.objects import Obj

A_co = TypeVar("A_co", bound=StrategyArgs, covariant=True)


@dataclass(frozen=True)
class Strategy(Generic[A_co]):
    """An enabled eviction strategy with the pods that it may evict. The type of `args` identifies it."""

    args: A_co
    evictor: DefaultEvictorArgs
    namespaces: Namespaces
    pod_labels: LabelSelector | None


class RoundLimits(Model):
    """Limits the evictions of one round. None means no limit."""

    per_round: Count | None = 2
    per_node: Count | None = None
    per_namespace: Count | None = None
    per_workload: Count | None = None


class Triggers(Model):
    """The events that start another round of evictions. An `interval` of 0 turns the timer off."""

    node_events: bool = True
    after_recovery: bool = True
    interval: Duration = 0.0

    @property
    def is_enabled(self) -> bool:
        return self.node_events or self.after_recovery or self.interval > 0


NO_TRIGGERS = Triggers.model_construct(node_events=False, after_recovery=False)


class RecoveryTimes(Model):
    """The least (`pause`) and most (`timeout`) seconds that the next round waits for replacement pods."""

    timeout: Duration = 300.0
    pause: Duration = 5.0


@dataclass(frozen=True, kw_only=True)
class DeschedulerSettings:
    """All the settings, with a DeschedulerPolicy's defaults. Strategies run in order and share limits."""

    strategies: Sequence[Strategy[StrategyArgs]]
    limits: RoundLimits
    node_labels: Sequence[Obj]
    ranking: Sequence[str] = ("low-priority",)
    """The criteria that order the pods of a busy node."""
    checks_node_selector: bool = False
    """Whether the node affinity strategy also checks pods that have only a `nodeSelector`."""
    triggers: Triggers = NO_TRIGGERS
    window: DailyWindow | None = None
    recovery: RecoveryTimes | None = None
    grace: int | None = None
    dry_run: bool = False
    once: bool = False
    lease: LeaseConfig | None = None
    health_port: int = 0
