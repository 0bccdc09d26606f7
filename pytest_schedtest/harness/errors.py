"""The ways in which a scenario can end early."""

from collections.abc import Iterable

from pytest_schedtest.kube.objects import Key


class Failure(AssertionError):  # noqa: N818 - it is the component's failure, not an error
    """The component did not do what a step expects."""

    def __init__(
        self,
        headline: str,
        *,
        expected: str,
        happened: str,
        about: Iterable[Key] = (),
        awaited: Iterable[Key] = (),
    ) -> None:
        super().__init__(headline)
        self.headline = headline
        self.expected = expected
        self.happened = happened
        self.about = set(about)
        """The objects whose requests matter most."""
        self.awaited = sorted(awaited)
        """The pods whose bind never came."""


class Violation(Failure):
    """A crash or a broken invariant: a failure whatever the scenario's level."""


class UnsupportedError(Exception):
    """The target or the cluster lacks something that the scenario needs."""


class HarnessError(Exception):
    """The scenario could not be judged, and the component is not to blame."""


class NotStartedError(HarnessError):
    """A cluster or a target can't be started. `repeat` is set once that has been reported."""

    def __init__(self, summary: str, detail: str = "", *, repeat: bool = False) -> None:
        super().__init__(f"{summary}\n{detail}".strip())
        self.summary = summary
        self.repeat = repeat
