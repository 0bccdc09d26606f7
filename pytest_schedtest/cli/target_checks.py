"""The checks of `schedtest doctor` that start a target and try what its file claims."""

import re
import time
from collections.abc import Callable, Iterator

from pytest_schedtest.cli.feature_checks import check_features
from pytest_schedtest.cli.machine_checks import Check
from pytest_schedtest.cli.timing_checks import compare_timings, corrected, measure_timings
from pytest_schedtest.harness.components.installed_target import InstalledTarget
from pytest_schedtest.harness.model.errors import (
    CANNOT_JUDGE,
    SCENARIO_EXCEPTIONS,
    NotStartedError,
    StartProblem,
)
from pytest_schedtest.harness.model.header import ScenarioHeader
from pytest_schedtest.harness.results.examiner import Examiner
from pytest_schedtest.harness.results.verdict import Verdict, VerdictRules, judge
from pytest_schedtest.harness.session.harness_session import HarnessSession
from pytest_schedtest.kube.versions import format_version
from pytest_schedtest.target.model import Target

_REMEDIES = {
    StartProblem.CLUSTER: "check the lines above, and that the machine has 500 MB of memory to spare",
    StartProblem.COMMAND: "correct the component's `command`",
    StartProblem.CRASH: "its log should say why; correct the component's `command`, `env` or `files`",
    StartProblem.NO_REQUEST: "pass it ${kubeconfig} in `command` or `files`, or have it read KUBECONFIG",
    StartProblem.NOT_READY: "make `schedulerName` the name that it serves. If its pods need a queue or a "
    "label, add `install`, `setup` or `podTemplate`. If it works on a slow timer, raise `retryPeriod`",
}
# What other people's programs commonly print when they can't start.
_REMEDIES_BY_LOG = {
    "queue sort plugin": "a profile has one queue sort plugin; if yours is one, disable PrioritySort",
    "address already in use": "it listens on a fixed port; give it ${port.NAME} in its place",
    r"no matches for kind|could not find the requested resource|-> 404": "it may need its CRDs, or other "
    "objects; list their manifests under `install`",
    r"unknown flag|flag provided but not defined|unrecognized arguments": "take that flag out of `command`",
    r"No module named|can't open file": "it runs in a scratch folder; set `cwd`, or begin paths with ${here}",
}


async def check_target(session: HarnessSession, target: Target, show: Callable[[Check], None]) -> None:
    began = time.monotonic()
    try:
        runner = await session.begin(ScenarioHeader(id="doctor"), target)
    except CANNOT_JUDGE as error:
        show(Check("failed", "target", f"{error}\n\nRemedy: {_remedy_for(error)}."))
        return
    release, seconds = format_version(runner.cluster.backend.version), time.monotonic() - began
    proof = "bound a pod" if target.has_scheduler and target.ready is None else "got ready"
    show(
        Check("ok", "target", f"{target.name} started on Kubernetes {release} and {proof}, in {seconds:.1f}s")
    )
    for check in _check_behaviour(runner.installed):
        show(check)
    # A scenario with no steps shows whether the target stays up, and whether RBAC refused it anything.
    rules = VerdictRules(strict=True)
    result = judge(await Examiner(runner, rules).examine(None), rules)
    await session.end(runner, reuse_processes=result.reuse_processes)
    await session.check_processes()
    for problem in session.take_late_problems():
        show(Check("warning", "clean-up", problem.text))
    if result.verdict is not Verdict.PASSED:
        show(Check("failed", "target", result.text or result.reason))
        return
    if target.has_scheduler:
        target = await _check_timings(session, target, show)
    async for check in check_features(session, target):
        show(check)


async def _check_timings(session: HarnessSession, target: Target, show: Callable[[Check], None]) -> Target:
    """Returns the target with the timings that it should have, so that they decide no later check."""
    runner = None
    try:
        runner = await session.begin(ScenarioHeader(id="doctor"), target)
        timings = await measure_timings(runner)
    except SCENARIO_EXCEPTIONS as error:
        show(Check("warning", "timing", f"its timings could not be measured: {error}"))
        return target
    finally:
        if runner:
            await session.end(runner, reuse_processes=False)
    for check in compare_timings(target, timings, runner.cluster.scale):
        show(check)
    return corrected(target, timings, runner.cluster.scale)


def _remedy_for(error: Exception) -> str:
    problem = error.problem if isinstance(error, NotStartedError) else StartProblem.OTHER
    if problem not in (StartProblem.CLUSTER, StartProblem.COMMAND):
        for sign, remedy in _REMEDIES_BY_LOG.items():
            if re.search(sign, str(error)):
                return remedy
    return _REMEDIES.get(problem, "correct the target file")


def _check_behaviour(installed: InstalledTarget) -> Iterator[Check]:
    if installed.answers_canaries:
        yield Check("ok", "canary", "it answers canaries")
    elif installed.target.has_scheduler:
        text = (
            "it answers no canary: a pod that fits nowhere got no PodScheduled=False. Scenarios that "
            "expect one will fail, and others wait for `settle`. Write that condition, or raise `maxBackoff`"
        )
        yield Check("warning", "canary", text)
    for name in sorted(installed.silent):
        yield Check(
            "warning", "component", f"{name} has listed and watched nothing; does it read ${{kubeconfig}}?"
        )
    for component in installed.schedulers():
        if component.caller.lists and not component.caller.watches and not installed.target.retry_period:
            text = f"{component.name} watches nothing, so it must list on a timer; give that as `retryPeriod`"
            yield Check("warning", "timer", text)
