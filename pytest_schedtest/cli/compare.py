"""`schedtest compare`: what changed between two reports."""

import argparse
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from pytest_schedtest.cli.console import complain, say
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.harness.model.formatting import shorten
from pytest_schedtest.report.comparison import Difference, DifferenceKind, compare
from pytest_schedtest.report.folder import read_report
from pytest_schedtest.report.model import Report
from pytest_schedtest.report.summary import reasons_partial

_MAX_SHOWN = 50
"""The most differences of one kind that are printed. Regressions are always printed in full."""


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="schedtest compare",
        description="Show what changed between two reports.",
        epilog="Exit status: 1 for a regression; 3 if a test that passed now has no verdict; "
        "2 for a bad report.",
    )
    parser.add_argument("old", type=Path, metavar="OLD", help="a report.json, or its folder")
    parser.add_argument("new", type=Path, metavar="NEW", help="the same for the later run")
    arguments = parser.parse_args(argv)
    try:
        old, new = read_report(arguments.old).report, read_report(arguments.new).report
    except InputError as error:
        complain(f"schedtest compare: {error}")
        return 2
    differences = compare(old, new)
    for line in (*_notes(old, new), *_lines(differences)):
        say(line.replace("\n", " "))
    kinds = {difference.kind for difference in differences}
    return 1 if DifferenceKind.REGRESSION in kinds else 3 if DifferenceKind.UNPROVEN in kinds else 0


def _notes(old: Report, new: Report) -> Iterator[str]:
    if old.suites_digest != new.suites_digest:
        yield "note: the built-in suites differ between the two runs"
    if old.versions.kubernetes != new.versions.kubernetes:
        yield f"note: Kubernetes was {old.versions.kubernetes}, and is {new.versions.kubernetes}"
    if reasons := reasons_partial(new):
        yield f"note: the new run is partial: {'; '.join(reasons)}"


def _lines(differences: list[Difference]) -> Iterator[str]:
    if not differences:
        yield "no verdict changed"
    for kind, group in groupby(differences, key=lambda difference: difference.kind):
        alike = list(group)
        shown = alike if kind is DifferenceKind.REGRESSION else alike[:_MAX_SHOWN]
        yield f"{kind} ({len(alike):,}):"
        for one in shown:
            yield f"  {one.test} on {one.target}: {one.before} -> {one.after}"
            if one.message:
                yield f"    {shorten(one.message, 300)}"
        if len(shown) < len(alike):
            yield f"  and {len(alike) - len(shown):,} more"
