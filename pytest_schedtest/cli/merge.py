"""`schedtest merge`: joins the reports of a split run."""

import argparse
import sys
from pathlib import Path

from pytest_schedtest.cli.console import complain, say
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.report.folder import Folder, read_report, render_json, write_file
from pytest_schedtest.report.merging import MergedResult, merge
from pytest_schedtest.report.model import Report
from pytest_schedtest.report.summary import reasons_partial


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="schedtest merge",
        description="Join the reports of a split run. The result is partial unless they cover every test.",
        epilog="Exit status: 0 once it is written, whatever its verdicts; 2 for a bad report or folder.",
    )
    parser.add_argument("reports", nargs="+", type=Path, metavar="REPORT", help="a report.json or its folder")
    where = "where to write the report; FILE.json gets only the JSON (default: JSON on standard output)"
    parser.add_argument("-o", "--out", "--output", type=Path, metavar="DIR", help=where)
    arguments = parser.parse_intermixed_args(argv)
    try:
        report, entries = merge([read_report(path) for path in arguments.reports])
        if arguments.out is None:
            sys.stdout.write(render_json(report))
            return 0
        _write(arguments.out, report, entries)
    except InputError as error:
        complain(f"schedtest merge: {error}")
        return 2
    say(f"wrote {arguments.out}: {len(entries):,} results, {report.status}")
    if reasons := reasons_partial(report):
        say(f"the run is partial: {'; '.join(reasons)}")
    return 0


def _write(out: Path, report: Report, entries: list[MergedResult]) -> None:
    if out.suffix == ".json":
        write_file(out, render_json(report))
        return
    folder = Folder(out)
    folder.check()
    folder.clear()
    results = [folder.add_evidence(e.result, e.evidence) if e.evidence else e.result for e in entries]
    folder.write(report.model_copy(update={"results": results}), [entry.timeline for entry in entries])
