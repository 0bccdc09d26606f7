"""A test's part of the report, as plain data that can reach an xdist controller."""

import os
from pathlib import Path
from typing import Any

from pytest_schedtest.files.errors import Place
from pytest_schedtest.files.shipped import SUITES
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.verdict import Outcome, Verdict
from pytest_schedtest.kube.versions import format_version
from pytest_schedtest.plugin.items import Subject
from pytest_schedtest.plugin.selection import PREFIX
from pytest_schedtest.plugin.settings import Settings
from pytest_schedtest.report.evidence import gather
from pytest_schedtest.report.trace import trace


def identity_of(subject: Subject) -> dict[str, Any]:
    spec = subject.spec
    return {
        "id": subject.full_id or spec.id,
        "case": subject.case,
        "target": subject.target,
        "suite": subject.suite,
        "level": spec.level,
        "title": spec.title,
        "references": list(spec.reference),
        "round": subject.round,
    }


def found_of(
    subject: Subject, outcome: Outcome, run: Run | None, settings: Settings, root: Path
) -> dict[str, Any]:
    """Returns attributes for pytest's report. Call it on the run's loop, with the outcome's texts masked."""
    found: dict[str, Any] = {"verdict": outcome.verdict.value, "reason": outcome.known}
    is_bad = outcome.verdict not in (Verdict.PASSED, Verdict.UNSUPPORTED)
    if outcome.verdict is Verdict.UNSUPPORTED:
        target = settings.targets[subject.target]
        is_claimed = set(subject.spec.requires) <= {"proxy", *target.offers()}
        found |= {"reason": outcome.reason, "withheld": is_claimed and not outcome.inapplicable}
    if is_bad:
        found["unexpected_pass"] = outcome.unexpected_pass
        place = outcome.place or subject.place
        found["failure"] = {
            "step": outcome.step,
            "file": _shown(place, root),
            "line": place.line,
            "message": outcome.reason,
            "finding": outcome.text,
        }
    if run:
        found["release"] = format_version(run.site.cluster.version)
        if "permit" in subject.spec.requires and run.target.permit:
            found["note"] = f"pods are held {run.driver.where}"
    records = _records(outcome, run, is_bad=is_bad) if settings.report else {}
    return {"schedtest_found": found, "schedtest_records": records}


def _records(outcome: Outcome, run: Run | None, *, is_bad: bool) -> dict[str, Any]:
    records: dict[str, Any] = {}
    if run:
        records["timeline"] = trace(run, outcome.moment).model_dump_json(exclude_defaults=True)
    if is_bad:
        records["files"] = gather(run, outcome) if run else {}
    return records


def _shown(place: Place, root: Path) -> str:
    """The same on every machine."""
    if place.path.is_relative_to(SUITES):
        return f"{PREFIX}/{place.path.relative_to(SUITES).as_posix()}"
    return os.path.relpath(place.path, root)
