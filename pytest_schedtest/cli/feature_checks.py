"""Tries each feature that a target claims, and those that it could claim, with one small scenario."""

from collections.abc import AsyncIterator
from typing import Any

from pytest_schedtest.cli.machine_checks import Check
from pytest_schedtest.harness.model.header import ScenarioHeader
from pytest_schedtest.harness.results.verdict import ScenarioResult, Verdict
from pytest_schedtest.harness.session.harness_session import HarnessSession
from pytest_schedtest.harness.steps.reading import read_steps
from pytest_schedtest.scenario.basics import BASIC_TESTS, BasicTest, run_alone
from pytest_schedtest.target.model import Target

_COUNT_ATTEMPTS: list[Any] = [
    {"create": {"node": "n1"}},
    {"create": {"pod": "p"}},
    {"expect": {"pod": "p", "is": "bound"}},
    {"expect": {"attempts": {"max": 1_000_000}}},
]
_NEED_NO_SETTINGS = frozenset(
    {
        "pod-affinity",
        "preemption",
        "preferences",
        "priority",
        "resize",
        "topology-spread",
        "volume-capacity",
        "volume-limits",
        "volumes",
    }
)
"""The features that a target can claim without defining anything for them.

`devices` is left out, because its steps refuse a target that does not claim it.
"""
_PASSES_TO_BELIEVE = 3
"""A scheduler that picks at random can pass a small scenario by chance."""


async def check_features(session: HarnessSession, target: Target) -> AsyncIterator[Check]:
    claimed, working = target.offers(), target.offers()
    if target.has_scheduler and "metrics" in claimed:
        header = ScenarioHeader(id="doctor", title="its attempts can be counted", requires=["metrics"])
        yield _describe(
            "metrics", header, await run_alone(session, target, header, read_steps(_COUNT_ATTEMPTS, None))
        )
    for feature, basic in BASIC_TESTS.items():
        case = basic.case()
        lacking = set(case.full_header.requires) - working - {feature}
        if feature in claimed and lacking:
            yield Check(
                "info", feature, f"not tried, since {basic.name} also needs {', '.join(sorted(lacking))}"
            )
        elif feature in claimed:
            result = await run_alone(
                session, target, case.full_header, case.steps, case=case.name, diagnose=True
            )
            yield _describe(feature, case.header, result)
            if result.verdict in (Verdict.FAILED, Verdict.KNOWN) and not result.unexpected_pass:
                working.discard(feature)
        elif (
            feature in _NEED_NO_SETTINGS
            and target.has_scheduler
            and not lacking
            and await _works(session, target, basic)
        ):
            working.add(feature)
            text = f"it passes {basic.name}, but does not claim this; add it to `features` to have it tested"
            yield Check("info", feature, text)


async def _works(session: HarnessSession, target: Target, basic: BasicTest) -> bool:
    case = basic.case()
    header = case.header.model_copy(update={"id": "doctor", "requires": []})
    for _ in range(_PASSES_TO_BELIEVE):
        if (await run_alone(session, target, header, case.steps)).verdict is not Verdict.PASSED:
            return False
    return True


def _describe(feature: str, header: ScenarioHeader, result: ScenarioResult) -> Check:
    if result.verdict is Verdict.PASSED or result.unexpected_pass:
        return Check("ok", feature, header.title[0].lower() + header.title[1:])
    if result.verdict is Verdict.UNSUPPORTED:
        return Check("info", feature, f"not tried: {result.reason}")
    if result.verdict is Verdict.ERROR:
        return Check("failed", feature, f"{header.id} could not be run: {result.text or result.reason}")
    if result.verdict is Verdict.KNOWN:
        return Check("warning", feature, f"{header.id} fails, as `knownIssues` says: {result.known}")
    remedy = f"Remedy: correct the target file, or take `{feature}` out of it to skip what needs it."
    text = f"the claim does not hold, as {header.id} shows: {result.text or result.reason}\n\n{remedy}"
    return Check("failed" if header.level == "must" else "warning", feature, text)
