"""Starting a target once, and trying what its file claims."""

import re
import time
from collections.abc import Callable
from typing import Any

from pytest_schedtest.cli.machine_checks import Check
from pytest_schedtest.harness.errors import Failure, UnsupportedError
from pytest_schedtest.harness.judgement import TROUBLES, judge
from pytest_schedtest.harness.rig import Rig
from pytest_schedtest.harness.spec import Spec
from pytest_schedtest.harness.steps import read_steps
from pytest_schedtest.harness.trial import Trial
from pytest_schedtest.harness.verdict import Outcome, Verdict
from pytest_schedtest.kube.versions import format_version
from pytest_schedtest.target.model import Target

_PLACE = [{"create": {"node": "n1"}}, {"create": {"pod": "p"}}, {"expect": {"pod": "p", "is": "bound"}}]
_COUNT = [*_PLACE, {"expect": {"attempts": {"max": 1_000_000}}}]
_HOLD = [
    {"create": {"node": "n1"}},
    {"create": {"pod": "p", "hold": True}},
    {"permit": {"pod": "p", "do": "allow"}},
    {"expect": {"pod": "p", "is": "bound"}},
]
_REMEDIES = {
    "the cluster did not start": "check the lines above, and that the machine has 500 MB of memory to spare",
    "can't be started": "correct the component's `command`",
    "queue sort plugin": "a profile has one queue sort plugin; if yours is one, disable PrioritySort",
    "address already in use": "it listens on a fixed port; give it ${port.NAME} in its place",
    r"no matches for kind|could not find the requested resource|-> 404": "it may need its CRDs, or other "
    "objects; list their manifests under `install`",
    r"unknown flag|flag provided but not defined|unrecognized arguments": "take that flag out of `command`",
    r"No module named|can't open file": "it runs in a scratch folder; set `cwd`, or begin paths with ${here}",
    " at start": "its log should say why; correct the component's `command`, `env` or `files`",
    "made no request": "pass it ${kubeconfig} in `command` or `files`, or have it read KUBECONFIG",
    "never got ready": "make `schedulerName` the name that it serves. If its pods need a queue or a label, "
    "add `install` and `podTemplate`",
}


async def check_target(rig: Rig, target: Target, show: Callable[[Check], None]) -> None:
    began = time.monotonic()
    try:
        trial = await rig.begin(Spec(id="doctor"), target)
    except (UnsupportedError, *TROUBLES) as error:
        remedies = (text for sign, text in _REMEDIES.items() if re.search(sign, str(error)))
        show(Check("failed", "target", f"{error}\n\nRemedy: {next(remedies, 'correct the target file')}."))
        return
    stage, release = trial.run.stage, format_version(trial.run.site.cluster.version)
    deed = "bound a pod" if target.has_scheduler and target.ready is None else "got ready"
    seconds = time.monotonic() - began
    show(
        Check("ok", "target", f"{target.name} started on Kubernetes {release} and {deed}, in {seconds:.1f}s")
    )
    for check in _habits(trial):
        show(check)
    # Whether it stays up, and whether RBAC refused it anything on the way.
    outcome = await _finish(rig, trial, [])
    await rig.examine_survivors()
    late = rig.take_late_faults()
    for text in (*late.crashes, *late.hangs):
        show(Check("warning", "clean-up", text))
    if outcome.verdict is not Verdict.PASSED:
        show(Check("failed", "target", outcome.text or outcome.reason))
        return
    claims = []
    if stage.target.has_scheduler and "metrics" in target.offers():
        claims.append(("metrics", _COUNT, "its attempts can be counted"))
    if target.permit:
        claims.append(("permit", _HOLD, f"the {target.permit.driver} driver held a pod and let it go"))
    for key, steps, success in claims:
        try:
            outcome = await _finish(rig, await rig.begin(Spec(id="doctor", requires=[key]), target), steps)
        except (UnsupportedError, *TROUBLES) as error:
            outcome = Outcome(Verdict.ERROR, str(error))
        if outcome.verdict is Verdict.PASSED:
            show(Check("ok", key, success))
        else:
            state: Any = "info" if outcome.verdict is Verdict.UNSUPPORTED else "failed"
            remedy = f"Remedy: correct `{key}` in the target file, or remove it to skip what needs it."
            show(Check(state, key, f"{outcome.text or outcome.reason}\n\n{remedy}"))


def _habits(trial: Trial) -> list[Check]:
    stage, target = trial.run.stage, trial.run.target
    checks = []
    if stage.answers:
        checks.append(Check("ok", "canary", "it reports a pod that fits nowhere"))
    elif target.has_scheduler:
        text = (
            "it answers no canary: a pod that fits nowhere got no PodScheduled=False. Scenarios that "
            "expect one will fail, and others wait for `settle`. Write that condition, or raise `maxBackoff`"
        )
        checks.append(Check("warning", "canary", text))
    for name in sorted(stage.silent):
        text = f"{name} has listed and watched nothing; does it read ${{kubeconfig}}?"
        checks.append(Check("warning", "component", text))
    for component in stage.schedulers():
        caller = component.caller
        if caller.lists and not caller.watches and not target.retry_period:
            text = f"{component.name} watches nothing, so it must list on a timer; give that as `retryPeriod`"
            checks.append(Check("warning", "timer", text))
    return checks


async def _finish(rig: Rig, trial: Trial, steps: list[Any]) -> Outcome:
    ending = None
    try:
        for written in read_steps(steps, None):
            await trial.perform(written)
    except (Failure, UnsupportedError, *TROUBLES) as error:
        ending = error
    outcome = await judge(trial, ending, known=None, strict=True)
    await rig.end(trial)
    return outcome
