"""Spares the tests of a feature whose basic test fails. They would fail for the same cause, and slowly."""

from collections.abc import Callable, Iterable

from pytest_schedtest.harness.model.errors import BlockedError, NotStartedError
from pytest_schedtest.harness.results.verdict import ScenarioResult, Verdict
from pytest_schedtest.plugin.items import ScenarioTest
from pytest_schedtest.scenario.basics import BASIC_TESTS, BasicTest
from pytest_schedtest.target.model import Target

_BY_TEST = {(basic.suite, basic.id, basic.case_name): basic for basic in BASIC_TESTS.values() if basic.blocks}


class Blocker:
    """Remembers how the basic tests ended. Only those that the run has selected can block another test.

    An xdist worker may never be given a basic test, so it runs that itself before the first test that
    depends on it. A verdict then does not depend on the order of the tests, or on the number of workers.
    """

    def __init__(self, selected: Iterable[ScenarioTest]) -> None:
        self._selected = {(test.target, basic) for test in selected if (basic := _as_basic(test))}
        self._results: dict[tuple[str, BasicTest], ScenarioResult] = {}

    def note(self, test: ScenarioTest, result: ScenarioResult) -> None:
        if basic := _as_basic(test):
            self._results[test.target, basic] = result

    def require_unblocked(
        self, test: ScenarioTest, target: Target, run: Callable[[BasicTest], ScenarioResult]
    ) -> None:
        """Raises BlockedError if the basic test of a feature that the test requires has failed."""
        if test.header.lack_in_target(target) or target.known_issues_of(test.id, test.case):
            return  # The target says what is expected of this test.
        for feature, basic in BASIC_TESTS.items():
            key = (test.target, basic)
            if basic is _as_basic(test):
                return
            if feature not in test.header.requires or key not in self._selected:
                continue
            issues = target.known_issues_of(basic.id, basic.case_name)
            if any(issue.flaky for issue in issues):
                continue
            details = ""
            if key not in self._results:
                ran = run(basic)
                if isinstance(ran.error, NotStartedError):
                    raise ran.error  # Only the first such error is reported in full.
                self._results[key], details = ran, ran.text
            result = self._results[key]
            if result.verdict in (Verdict.FAILED, Verdict.KNOWN) and not result.unexpected_pass:
                is_known = result.verdict is Verdict.KNOWN
                raise BlockedError(basic.name, feature, result.reason, is_known, details)


def _as_basic(test: ScenarioTest) -> BasicTest | None:
    return _BY_TEST.get((test.suite, test.id, test.case))
