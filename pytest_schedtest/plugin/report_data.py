"""Converts a test's result to plain data for the report, which an xdist worker can send."""

import os
from pathlib import Path
from typing import Any

from pytest_schedtest.files.errors import Place
from pytest_schedtest.files.shipped import SUITES
from pytest_schedtest.harness.model.errors import BlockedError, InapplicableError
from pytest_schedtest.harness.results.snapshot import ScenarioSnapshot
from pytest_schedtest.harness.results.verdict import ScenarioResult, Verdict
from pytest_schedtest.plugin.items import ScenarioTest
from pytest_schedtest.plugin.selection import PREFIX
from pytest_schedtest.report.evidence import evidence_files
from pytest_schedtest.report.trace import build_timeline
from pytest_schedtest.target.model import Target


def identity_of(test: ScenarioTest) -> dict[str, Any]:
    return {
        "id": test.full_id or test.header.id,
        "case": test.case,
        "target": test.target,
        "suite": test.suite,
        "level": test.header.level,
        "title": test.header.title,
        "references": list(test.header.reference),
        "round": test.round,
    }


def result_data(test: ScenarioTest, result: ScenarioResult, target: Target, root: Path) -> dict[str, Any]:
    """Returns the keys of a report's `Result` that come from the verdict."""
    data: dict[str, Any] = {"verdict": result.verdict.value, "reason": result.known}
    if result.verdict is Verdict.UNSUPPORTED:
        is_claimed = set(test.header.requires) <= {"proxy", *target.offers()}
        is_withheld = is_claimed and not isinstance(result.error, InapplicableError)
        data |= {"reason": result.reason, "withheld": is_withheld}
    if isinstance(result.error, BlockedError):
        data |= {"reason": result.reason, "blocked_by": result.error.test}
    if result.unexpected_pass:
        data["unexpected_pass"] = True
    if result.has_evidence:
        place = result.place or test.place
        data["failure"] = {
            "step": result.step,
            "file": _portable_path(place, root),
            "line": place.line,
            "message": result.reason,
            "finding": result.text,
            "cause": result.cause,
        }
    return data


def evidence_data(result: ScenarioResult, snapshot: ScenarioSnapshot | None) -> dict[str, Any]:
    """Returns the timeline and the evidence files. A test that never began has no snapshot."""
    data: dict[str, Any] = {}
    if snapshot:
        data["timeline"] = build_timeline(snapshot, result.moment).model_dump_json(exclude_defaults=True)
    if result.has_evidence:
        data["files"] = evidence_files(snapshot, result) if snapshot else {}
    return data


def _portable_path(place: Place, root: Path) -> str:
    if place.path.is_relative_to(SUITES):
        return f"{PREFIX}/{place.path.relative_to(SUITES).as_posix()}"
    return os.path.relpath(place.path, root)
