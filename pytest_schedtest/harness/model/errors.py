"""The exceptions that end a scenario early: failures, unsupported scenarios and harness errors."""

import traceback
from collections.abc import Collection, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum, StrEnum, auto
from pathlib import Path

from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.objects import Key


class Invariant(StrEnum):
    """The rules that are checked in every scenario, unless the scenario waives them."""

    NO_GATED_BIND = "no-gated-bind"
    NO_FOREIGN_BIND = "no-foreign-bind"
    NO_OVERFILL = "no-overfill"
    NO_DOUBLE_ALLOCATION = "no-double-allocation"
    NO_BIND_WITHOUT_DEVICES = "no-bind-without-devices"
    NO_CRASH = "no-crash"
    NO_FORBIDDEN = "no-forbidden"


@dataclass(eq=False)
class Failure(AssertionError):  # noqa: N818 - it is the component's failure, not an error
    """Raised when a component does not do what a step expects."""

    headline: str
    _: KW_ONLY
    expected: str
    happened: str
    about: Collection[Key] = ()
    """The keys of the objects whose requests the failure message shows first."""
    awaited: Collection[Key] = ()
    """The keys of the pods that were expected to be bound, and were not."""
    moment: float | None = None
    """When the failure happened, on the monotonic clock. None means during the last step."""

    def __str__(self) -> str:
        return self.headline


class PythonAssertion(Failure):
    """The failure of an `assert` or a `pytest.fail` in a Python test, outside any step."""

    def __init__(self, error: AssertionError) -> None:
        text = str(error).partition("\n")[0] or "an assertion failed"
        super().__init__(text, expected="", happened=text)
        places = [
            Place(Path(frame.f_code.co_filename), line)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if not frame.f_locals.get("__tracebackhide__")
        ]
        self.place = places[-1] if places else None


@dataclass(eq=False, kw_only=True)
class Violation(Failure):
    """A broken invariant. It fails the scenario even if the scenario's level is `should`."""

    invariant: Invariant


@dataclass(eq=False, kw_only=True)
class Hang(Failure):
    """The failure of a process that runs but has stopped working. It fails even a `should` or known issue."""

    suspects: Sequence[str]
    """The names of the components of which one has hung."""


class UnsupportedError(Exception):
    """The target or the cluster lacks something that the scenario needs."""


class NeedsProxyError(UnsupportedError):
    """The scenario needs the proxy, and the target has no components to put behind it."""


class InapplicableError(UnsupportedError):
    """The scenario does not apply to this target or release, so a report is complete without it."""


@dataclass(eq=False)
class BlockedError(UnsupportedError):
    """The basic test of a feature that the scenario requires has failed, so the scenario is not run."""

    test: str
    feature: str
    finding: str
    is_known: bool
    """Whether the target lists the basic test as a known issue."""
    details: str = ""
    """The whole finding, if the basic test was run out of turn for this scenario."""

    def __str__(self) -> str:
        return f"{self.test}, the basic test of {self.feature}, failed: {self.finding}"


class NameKind(Enum):
    """The things that a target defines, and that a scenario refers to by name."""

    COMPONENT = "component"
    STEP = "step"
    PARAM = "param"
    FEATURE = "feature"


class MissingNameError(UnsupportedError):
    """The target does not define a name that a step uses. Another target may, or it may be misspelt."""

    def __init__(self, problem: str, kind: NameKind, name: str) -> None:
        super().__init__(problem)
        self.kind = kind
        self.name = name


class HarnessError(Exception):
    """The scenario could not be judged, and the component is not to blame."""


class ComponentStartError(HarnessError):
    """A component's program could not be run at all."""


class StartProblem(Enum):
    """Why a cluster or a target did not start."""

    CLUSTER = auto()
    COMMAND = auto()
    CRASH = auto()
    NO_REQUEST = auto()
    NOT_READY = auto()
    OTHER = auto()


@dataclass(eq=False)
class NotStartedError(HarnessError):
    """A cluster or a target can't be started."""

    subject: str
    """What did not start, such as `the cluster`."""
    problem: StartProblem
    reason: str
    detail: str = ""
    is_repeat: bool = False
    """Whether an earlier test has reported the same error."""

    def __str__(self) -> str:
        return f"{self.subject} did not start: {self.reason}\n{self.detail}".strip()


RUN_ERRORS = (HarnessError, ClusterError, KubeError, InputError)
"""The exceptions that give a scenario the verdict `error`."""
CANNOT_JUDGE = (UnsupportedError, *RUN_ERRORS)
SCENARIO_EXCEPTIONS = (Failure, *CANNOT_JUDGE)
"""All the exception types that the harness raises on purpose."""
