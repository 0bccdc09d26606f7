"""The descheduler's settings, which come from either kind of file and from the command line."""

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
    """An enabled strategy. The type of `args` says which one, and the rest says which pods it may evict."""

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
    """Says what starts a round after the first one. An interval of 0 starts none."""

    node_events: bool = True
    after_recovery: bool = True
    interval: Duration = 0.0

    @property
    def is_enabled(self) -> bool:
        return self.node_events or self.after_recovery or self.interval > 0


NO_TRIGGERS = Triggers.model_construct(node_events=False, after_recovery=False)


class RecoveryTimes(Model):
    """After evictions, the next round waits for replacements for at least `pause` and at most `timeout`."""

    timeout: Duration = 300.0
    pause: Duration = 5.0


@dataclass(frozen=True, kw_only=True)
class DeschedulerSettings:
    """The strategies run in order and share the limits. The defaults are those of a DeschedulerPolicy."""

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
