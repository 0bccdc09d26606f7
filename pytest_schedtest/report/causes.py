"""Groups the tests that did not pass for one and the same cause."""

import re
from typing import NamedTuple

from pytest_schedtest.report.model import Report, Result

# What differs between two messages with one cause: UIDs, a scenario's names, quoted names and amounts.
_PARTICULARS = re.compile(
    r"""[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|schedtest-[-\w]+(/[-.\w]+)?|<[^<>]*>|\d+(\.\d+)?"""
)


class Cause(NamedTuple):
    """One cause on one target, in the words of its first test, with the first result of each test."""

    target: str
    heading: str
    text: str
    results: list[Result]


def shared_causes(report: Report) -> list[Cause]:
    """Returns the causes that more than one test has, with the most common first."""
    basics = {(r.target, r.name): r for r in report.results if r.failure and not r.unexpected_pass}
    groups: dict[tuple[str, str], dict[tuple[str, str], Result]] = {}
    texts: dict[tuple[str, str], str] = {}

    def add(result: Result, text: str) -> None:
        key = (result.target, _PARTICULARS.sub("#", text))
        texts.setdefault(key, text)
        groups.setdefault(key, {}).setdefault((result.suite, result.name), result)

    for result in report.results:
        if result.verdict == "blocked":
            basic = basics.get((result.target, result.blocked_by))
            text = (basic and (_cause_of(basic) or basic.message)) or result.reason
            for member in filter(None, (basic, result)):
                add(member, text)
        elif result.verdict != "known" and (text := _cause_of(result)):
            add(result, text)
    causes = [
        Cause(key[0], _heading(key[0], results), texts[key], results)
        for key, members in groups.items()
        for results in [sorted(members.values(), key=lambda result: result.verdict == "blocked")]
        if len(results) > 1 or results[0].verdict == "blocked"
    ]
    return sorted(causes, key=lambda cause: -len(cause.results))


def describe_member(result: Result) -> str:
    return f"{result.name}: {f'blocked by {result.blocked_by}' if result.blocked_by else result.verdict}"


def _cause_of(result: Result) -> str:
    if result.verdict == "error":
        return result.message
    return result.failure.cause if result.failure else ""


def _heading(target: str, results: list[Result]) -> str:
    blocked = sum(result.verdict == "blocked" for result in results)
    heading = f"One cause for {len(results):,} {'test' if len(results) == 1 else 'tests'} on {target}"
    return f"{heading}, of which {blocked:,} blocked" if blocked else heading
