"""The base class of every step, and what a step is given to work with."""

from abc import abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, cast

from pydantic import PrivateAttr

from pytest_schedtest.files.errors import Place
from pytest_schedtest.files.validation import Model, validate
from pytest_schedtest.harness.checks.existence import ExistenceChecker
from pytest_schedtest.harness.checks.monitor import Monitor
from pytest_schedtest.harness.components.installed_target import InstalledTarget
from pytest_schedtest.harness.environment.applier import Applier
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.model.variables import VariableScope
from pytest_schedtest.harness.permit.base import PermitDriver
from pytest_schedtest.harness.state.resolver import Resolver
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.harness.state.waiter import Waiter
from pytest_schedtest.harness.steps.facts import StepFacts
from pytest_schedtest.harness.sync.synchronizer import Synchronizer, Write
from pytest_schedtest.kube.objects import Obj

VERBS: dict[str, type["Step"]] = {}
"""Every step class, by the key that begins such a step in a file."""


@dataclass(frozen=True)
class StepContext:
    """The parts of the harness that a step uses, such as the cluster, the state and the waiter."""

    cluster: ClusterContext
    installed: InstalledTarget
    state: ScenarioState
    waiter: Waiter
    resolver: Resolver
    existence: ExistenceChecker
    monitor: Monitor
    sync: Synchronizer
    applier: Applier
    permit_driver: PermitDriver | None
    perform_steps: Callable[[list[Any]], Awaitable[None]]
    """A function that performs a list of steps in the format of a scenario file."""
    set_up: Callable[[str], Awaitable[None]]
    """A function that performs the target's `setup` steps for a new namespace."""

    @property
    def permit(self) -> PermitDriver:
        """The target's permit driver. Raises UnsupportedError if it has none."""
        self.state.require_feature("permit")
        return cast("PermitDriver", self.permit_driver)

    def save(self, name: str | None, value: Any) -> None:
        """Saves a value as the variable `name`, which comes from a step's key `as`. None saves nothing."""
        if name:
            self.state.variables.values[name] = value


class Step(Model):
    """One action of a scenario. Its fields are the keys that a file may give it.

    Validation and the JSON Schema both come from the fields. Editors show the docstrings of the class and
    of its fields. A subclass sets `verb`, and implements `perform`.
    """

    verb: ClassVar[str]
    text_key: ClassVar[str] = ""
    """The field that is set when the step's body is a plain string, as `component` in `stop: scheduler`."""
    takes_list: ClassVar[bool] = False
    """Whether a list under this verb is a single step. If False, each item is a step of its own."""
    forms: ClassVar[Sequence[type[Model] | Obj]] = ()
    """The models or JSON Schemas of the other bodies that a step with its own `parse` accepts."""
    write: ClassVar[Write | None] = Write.OTHER
    """The kind of change that the step makes, or None. The harness synchronizes before every change."""

    _place: Place | None = PrivateAttr(default=None)

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        if "verb" in vars(cls):
            VERBS[cls.verb] = cls

    @classmethod
    def parse(cls, body: Any, scope: VariableScope, place: Place | None) -> Self:
        """Replaces the variables in a step's body, validates it and returns the step. Raises InputError."""
        body = scope.resolve(body, place)
        step = validate(
            cls, {cls.text_key: body} if cls.text_key and not isinstance(body, dict) else body, place
        )
        step._place = place
        return step

    def facts(self) -> StepFacts:
        """Returns what the step creates, names and needs, for checking a scenario without a cluster."""
        return StepFacts()

    def planned_write(self, _: StepContext, /) -> Write | None:
        """Returns the kind of change that the step will make. Override this if `write` is not constant."""
        return self.write

    @abstractmethod
    async def perform(self, context: StepContext, /) -> Any:
        """Performs the step, and returns the objects that it created or found."""
