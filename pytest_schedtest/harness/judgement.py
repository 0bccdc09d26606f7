"""The outcome of a trial that has ended."""

import re
import time
from dataclasses import replace

from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.harness.cluster_duties import require_cluster_acted
from pytest_schedtest.harness.controller_proof import require_still_working
from pytest_schedtest.harness.diagnosis import diagnose
from pytest_schedtest.harness.errors import (
    Failure,
    Hang,
    HarnessError,
    InapplicableError,
    OwnAssertion,
    UnsupportedError,
    Violation,
)
from pytest_schedtest.harness.evidence import describe_call, log_tails, timeline
from pytest_schedtest.harness.final_check import FinalCheck
from pytest_schedtest.harness.finding import Finding
from pytest_schedtest.harness.invariants import find_overfill
from pytest_schedtest.harness.permissions import find_denials
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.trial import Trial
from pytest_schedtest.harness.verdict import Outcome, Verdict, outcome_of_pass, verdict_of_failure
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.objects import name_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import NODES
from pytest_schedtest.proxy.transport.calls import Call
from pytest_schedtest.target.model import KnownIssue

TROUBLES = (HarnessError, ClusterError, KubeError, InputError)
"""What keeps a scenario from being judged."""

Failures = list[tuple[float | None, Failure]]
"""Each with when it happened, or None for the last step."""

_MOST_FAILURES = 3
# The API server tells these refusals from others only in its message.
_QUOTA_REFUSAL = re.compile(r"is forbidden: (?:exceeded|failed) quota: ([-.\w]+)")
_POLICY_REFUSAL = re.compile(r'admission webhook "|failed calling webhook "|ValidatingAdmissionPolicy \'')


async def judge(
    trial: Trial, ending: Exception | None, *, known: KnownIssue | None, strict: bool, restart: bool = True
) -> Outcome:
    """`ending` is what cut the steps short, if anything did. `restart` allows one, to find the cause."""
    run = trial.run
    try:
        if ending is None:
            try:
                await trial.finish()
            except (Failure, UnsupportedError, *TROUBLES) as error:
                ending = error
        ended = time.monotonic()
        if ending is not None:
            await run.site.examine()
        failures = await find_failures(trial, ending)
        if ending is not None and not failures:
            return outcome_of_trouble(ending, run)
        await _require_cluster_not_at_fault(run, failures)
        objects = run.record.objects() if failures else []
        verdict = _verdict(run, failures, known, strict=strict)
        failures, is_undisturbed = await _add_hang(run, failures, verdict)
        if not failures:
            return outcome_of_pass(known)
        run.stage.stale = True
        violation = _has(failures, Violation)
        if not violation:
            run.require_fired([fault for fault in run.owed_faults if fault.on_watch])
            _require_unfenced(run)
        known = None if _has(failures, Hang) else known
        verdict = _verdict(run, failures, known, strict=strict)
        objects = objects or run.record.objects()
        may_restart = restart and is_undisturbed and not known and not violation
        finding = await _write_up(run, failures, with_restart=may_restart)
        await run.site.examine()
    except (UnsupportedError, *TROUBLES) as error:
        return outcome_of_trouble(error, run)
    reason = f"{known.reason}: {finding.headline}" if known else finding.headline
    step = finding.step
    return Outcome(
        verdict,
        reason,
        finding.render(),
        step.text if step else "",
        finding.place,
        known=known.reason if known else "",
        moment=failures[0][0] or ended,
        objects=objects,
    )


def _has(failures: Failures, kind: type[Failure]) -> bool:
    return any(isinstance(failure, kind) for _, failure in failures)


def _verdict(run: Run, failures: Failures, known: KnownIssue | None, *, strict: bool) -> Verdict:
    if not failures:
        return Verdict.PASSED
    return verdict_of_failure(run.spec.level, known, violation=_has(failures, Violation), strict=strict)


async def _add_hang(run: Run, failures: Failures, verdict: Verdict) -> tuple[Failures, bool]:
    """Ask for proof of life, and put a hang or a slow crash before the failures that may follow from it.

    Also returns whether the pods that the scenario was waiting for are as its last step left them.
    """
    if run.crashes() or _has(failures, Hang):
        return failures, True
    awaited = [key for _, failure in failures for key in failure.awaited]
    before = [node_of(run.pods[key]) for key in awaited if key in run.pods]
    check = FinalCheck(run, has_failed=verdict is Verdict.FAILED, tidy=bool(failures))
    hang = await check.find_hang()
    # A process may exit because a fault was lifted, for example if it has lost its Lease meanwhile.
    found = [hang] if hang else [] if check.lifted_faults else run.crashes()
    after = [node_of(run.pods[key]) for key in awaited if key in run.pods]
    # A canary changes nothing, so a bind that came during one is simply late, as the diagnosis will say.
    is_undisturbed = not check.cleared_the_way and (run.stage.answers or before == after)
    return [*((None, failure) for failure in found), *failures], is_undisturbed


def outcome_of_trouble(error: Exception, run: Run | None = None) -> Outcome:
    if isinstance(error, UnsupportedError):
        return Outcome(Verdict.UNSUPPORTED, str(error), inapplicable=isinstance(error, InapplicableError))
    outcome = Outcome(
        Verdict.ERROR, str(error).partition("\n")[0], str(error), place=getattr(error, "place", None)
    )
    if run is None:
        return outcome
    run.stage.stale = True
    step = run.record.steps[-1] if run.record.steps else None
    return replace(
        outcome,
        step=step.text if step else "",
        place=outcome.place or (step.place if step else None),
        moment=time.monotonic(),
        objects=run.record.objects(),
    )


async def _require_cluster_not_at_fault(run: Run, failures: Failures) -> None:
    """A crash or a broken invariant is the component's failure, whatever the cluster did."""
    if _has(failures, Violation):
        return
    if failures or run.site.ownership:
        await require_still_working(run.site, run.spec.controllers)
    if len(failures) == 1:
        await require_cluster_acted(run, failures[0][1])


def _require_unfenced(run: Run) -> None:
    """A component that was refused what a bare control plane allows can't be blamed for what followed."""
    is_anothers = bool(run.site.ownership and run.site.ownership.strict)
    for call in run.history.calls:
        is_policy = is_anothers and _is_refused_by_policy(run, call)
        if (call.is_blocked or is_policy) and not call.is_event_or_lease:
            raise UnsupportedError(
                f"it needs a write that this cluster can't allow: {describe_call(run, call)}"
            )


def _is_refused_by_policy(run: Run, call: Call) -> bool:
    """Whether an admission rule or a quota refused it that the scenario did not create."""
    if found := _QUOTA_REFUSAL.search(call.remark):
        return not any(
            change.resource_id == ("", "resourcequotas") and name_of(change.new or {}) == found[1]
            for change in run.record.changes
            if change.new
        )
    return bool(_POLICY_REFUSAL.search(call.remark)) and not call.took_effect


async def find_failures(trial: Trial, ending: Exception | None) -> Failures:
    run = trial.run
    # A bind may still be under inspection, or not in the mirror yet.
    await run.site.notifier.until(lambda: not run.history.is_writing(), run.site.scale)
    await trial.pacer.look()
    for component in run.stage.components.values():
        component.poll_exit()
    found: Failures = [*run.failures, *((None, crash) for crash in run.crashes())]
    nodes = run.site.mirror.objects(NODES).values()
    if "no-overfill" not in run.spec.waive and (overfill := find_overfill(run.record, nodes, run.profiles)):
        found.append((overfill[0].began, overfill[1]))
    if isinstance(ending, AssertionError):
        own = ending if isinstance(ending, Failure) else OwnAssertion(ending)
        if not any(failure.headline == own.headline for _, failure in found):
            found.insert(0, (None, own))
    if "no-forbidden" not in run.spec.waive:  # First, since whatever else went wrong may follow from it.
        found[:0] = [(None, denial) for denial in await find_denials(run)]
    return list({failure.headline: (moment, failure) for moment, failure in found}.values())


async def _write_up(run: Run, failures: Failures, *, with_restart: bool) -> Finding:
    moment, first = failures[0]
    step = run.record.step_at(moment) if moment else run.record.steps[-1] if run.record.steps else None
    step = None if isinstance(first, OwnAssertion) else step
    shown = [failure for _, failure in failures[:_MOST_FAILURES]]
    finding = Finding(shown, step, timeline(run, {key for f in shown for key in f.about}), log_tails(run))
    finding.notes |= {f"pod {name}": note for name, note in run.deployed.notes.items()}
    if first.awaited and with_restart and not run.deployed.components:
        finding.notes["restart"] = await diagnose(run, first.awaited)
    return finding
