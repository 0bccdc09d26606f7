"""The outcome of a trial that has ended."""

import time
from dataclasses import replace

from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.harness.aftermath import suspect_clean_up
from pytest_schedtest.harness.diagnosis import diagnose
from pytest_schedtest.harness.errors import (
    Failure,
    HarnessError,
    InapplicableError,
    OwnAssertion,
    UnsupportedError,
    Violation,
)
from pytest_schedtest.harness.evidence import describe_call, log_tails, timeline
from pytest_schedtest.harness.finding import Finding
from pytest_schedtest.harness.invariants import find_overfill
from pytest_schedtest.harness.permissions import find_denials
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.trial import Trial
from pytest_schedtest.harness.verdict import Outcome, Verdict, outcome_of_pass, verdict_of_failure
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.resources import NODES
from pytest_schedtest.proxy.refusals import FENCED
from pytest_schedtest.target.model import KnownIssue

TROUBLES = (HarnessError, ClusterError, KubeError, InputError)
"""What keeps a scenario from being judged."""

_MOST_FAILURES = 3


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
        if not failures:
            return outcome_of_pass(known) if ending is None else outcome_of_trouble(ending, run)
        run.stage.stale = True
        violation = any(isinstance(failure, Violation) for _, failure in failures)
        if not violation:
            run.require_fired([fault for fault in run.owed_faults if fault.on_watch])
            _require_unfenced(run)
        verdict = verdict_of_failure(run.spec.level, known, violation=violation, strict=strict)
        objects = run.record.objects()
        finding = await _write_up(run, failures, with_restart=restart and not known and not violation)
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


def _require_unfenced(run: Run) -> None:
    """A component that was refused what a bare control plane allows can't be blamed for what followed."""
    for call in run.history.calls:
        if call.fault == FENCED and not call.is_chatter:
            raise UnsupportedError(
                f"it needs a write that this cluster can't allow: {describe_call(run, call)}"
            )


async def find_failures(trial: Trial, ending: Exception | None) -> list[tuple[float | None, Failure]]:
    """Each with when it happened, or None for the last step."""
    run = trial.run
    # A bind may still be under inspection, or not in the mirror yet.
    await run.site.pulse.until(lambda: not run.history.is_writing(), run.site.scale)
    await trial.pacer.look()
    for component in run.stage.components.values():
        component.look()
    found: list[tuple[float | None, Failure]] = [*run.failures, *((None, crash) for crash in run.crashes())]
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


async def _write_up(run: Run, failures: list[tuple[float | None, Failure]], *, with_restart: bool) -> Finding:
    moment, first = failures[0]
    step = run.record.step_at(moment) if moment else run.record.steps[-1] if run.record.steps else None
    step = None if isinstance(first, OwnAssertion) else step
    shown = [failure for _, failure in failures[:_MOST_FAILURES]]
    finding = Finding(shown, step, timeline(run, {key for f in shown for key in f.about}), log_tails(run))
    finding.notes |= {f"pod {name}": note for name, note in run.deployed.notes.items()}
    if run.crashes() and (doubt := suspect_clean_up(run)):
        finding.notes["reused"] = doubt
    if first.awaited and with_restart and not run.deployed.components:
        finding.notes["restart"] = await diagnose(run, first.awaited)
    return finding
