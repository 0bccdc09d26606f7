"""Reads and writes a report's folder."""

import codecs
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import orjson
from pydantic import ConfigDict, TypeAdapter, ValidationError

from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.reader import MIB
from pytest_schedtest.files.validation import validate
from pytest_schedtest.report.atomic import write_atomically
from pytest_schedtest.report.evidence import FINDING, HISTORY, LOGS, OBJECTS, file_name
from pytest_schedtest.report.markdown import render_markdown
from pytest_schedtest.report.model import Report, Result
from pytest_schedtest.report.timeline import Timeline

JSON = "report.json"
EVIDENCE = "evidence"
MAX_REPORT_BYTES = 256 * MIB

_MARKDOWN, _HTML, _TIMELINES = "report.md", "report.html", "timelines.json"
_Timelines = TypeAdapter(list[Timeline | None], config=ConfigDict(defer_build=True))


class SavedReport(NamedTuple):
    """Holds a report that was read, and the path of its file."""

    report: Report
    path: Path

    def timelines(self) -> list[Timeline | None]:
        """Returns the timeline of each result. All are None if timelines.json is missing or invalid."""
        found: list[Timeline | None] = []
        if self.path.name == JSON:
            with suppress(InputError, ValidationError):
                found = _Timelines.validate_json(_read(self.path.with_name(_TIMELINES)))
        return found if len(found) == len(self.report.results) else [None] * len(self.report.results)

    def evidence(self, result: Result) -> dict[str, str]:
        """Returns the text of a result's evidence files by path. Reads nothing outside `evidence/`."""
        home = self.path.parent.resolve() / EVIDENCE
        files = {}
        with suppress(OSError, ValueError, InputError):
            folder = (self.path.parent / result.evidence).resolve()
            for path in _evidence_in(folder) if result.evidence else ():
                if path.resolve().is_relative_to(home):
                    files[path.relative_to(folder).as_posix()] = _read(path).decode(errors="replace")
        return files


def read_report(path: Path) -> SavedReport:
    """Reads a report from its JSON file or from its folder. Raises InputError."""
    path = path / JSON if os.path.isdir(path) else path  # noqa: PTH112 - never raises
    remedy = f"name a {JSON} that --schedtest-report=DIR wrote"
    try:
        data = orjson.loads(_read(path).removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError as error:
        problem = f"this is not valid JSON ({error.msg}); {remedy}"
        raise InputError(problem, Place(path, error.lineno)) from None
    if not isinstance(data, dict) or data.get("kind") != "ConformanceReport":
        raise InputError(f"this is not a ConformanceReport; {remedy}", Place(path))
    if (version := str(data.get("apiVersion"))) != "sched.test/v1":
        problem = f"this release reads sched.test/v1, not {version[:60]}; upgrade schedtest"
        raise InputError(problem, Place(path))
    return SavedReport(validate(Report, data, Place(path)), path)


class Folder:
    """Writes a report's folder, and touches no files but schedtest's own. Its methods raise InputError."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._taken: set[str] = set()

    def check(self) -> None:
        """Raises InputError if the report's folder can't be written. Creates nothing."""
        nearest = next(one for one in (self.path, *self.path.absolute().parents) if os.path.lexists(one))
        if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(f"{nearest} is not a folder that can be written to; name another")

    def clear(self) -> None:
        """Removes the files of an earlier run, so that they can't be mistaken for this run's."""
        for name in (JSON, _MARKDOWN, _HTML, _TIMELINES):
            with suppress(OSError):
                (self.path / name).unlink()
        for finding in (self.path / EVIDENCE).glob(f"*/*/{FINDING}"):
            folder = finding.parent
            with suppress(OSError):
                for path in _evidence_in(folder):
                    path.unlink()
            for emptied in (folder / LOGS, folder, folder.parent, folder.parent.parent):
                with suppress(OSError):
                    emptied.rmdir()

    def add_evidence(self, result: Result, files: Mapping[str, str]) -> Result:
        """Writes a result's evidence files to a new folder. Returns a copy of the result with that path."""
        words = [result.id, result.case, f"round-{result.round}" if result.round > 1 else ""]
        stem = f"{EVIDENCE}/{file_name(result.target)}/{file_name('.'.join(filter(None, words)))}"
        name, number = stem, 1
        while name.lower() in self._taken:
            number += 1
            name = f"{stem}-{number}"
        self._taken.add(name.lower())
        for file, text in files.items():
            write_file(self.path / name / file, text)
        return result.model_copy(update={"evidence": name})

    def write(self, report: Report, timelines: Sequence[Timeline | None]) -> None:
        from pytest_schedtest.report.html import render_html  # noqa: PLC0415 - Jinja is slow to load

        write_file(self.path / JSON, render_json(report))
        write_file(self.path / _MARKDOWN, render_markdown(report))
        packed = _Timelines.dump_json(list(timelines), by_alias=True, exclude_defaults=True)
        write_file(self.path / _TIMELINES, packed.decode())
        write_file(self.path / _HTML, render_html(report, timelines))


def render_json(report: Report) -> str:
    return report.model_dump_json(by_alias=True, indent=2) + "\n"


def write_file(path: Path, text: str) -> None:
    try:
        write_atomically(path, text)
    except OSError as error:
        problem = f"can't write it ({error.strerror}); make room, or name another"
        raise InputError(problem, Place(path)) from None


def _evidence_in(folder: Path) -> list[Path]:
    named = [folder / name for name in (FINDING, HISTORY, OBJECTS)]
    return [path for path in (*named, *(folder / LOGS).glob("*.log")) if path.is_file()]


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_REPORT_BYTES + 1)
    except OSError as error:
        raise InputError(f"can't read it ({error.strerror}); check the path", Place(path)) from None
    if len(raw) > MAX_REPORT_BYTES:
        raise InputError(f"it is over the limit of {MAX_REPORT_BYTES // MIB} MiB; split the run", Place(path))
    return raw
