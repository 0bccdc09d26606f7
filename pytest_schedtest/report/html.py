"""Renders report.html, a single file that loads no script or style from elsewhere."""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jinja2
from markupsafe import Markup

from pytest_schedtest.report.causes import shared_causes
from pytest_schedtest.report.model import VERDICTS, Report, Result
from pytest_schedtest.report.summary import notices, reasons_partial
from pytest_schedtest.report.table import summary_rows
from pytest_schedtest.report.timeline import Timeline

_PAGE = Path(__file__).with_name("page")
_NOT_RUN = "not-run"
_WORST_FIRST = ("failed", "error", "blocked", "known", "advisory", "passed", _NOT_RUN, "unsupported")
"""The order of the rows."""
_WORST_OF_ROUNDS = ("failed", "error", "blocked", "known", "advisory", _NOT_RUN, "passed", "unsupported")


@dataclass
class _Cell:
    """Holds the results of one test on one target."""

    rounds: list[tuple[int, Result]] = field(default_factory=list)
    """The result of each repetition of the test, with that result's index in the report."""
    not_run: bool = False

    @property
    def verdict(self) -> str:
        seen = {result.verdict for _, result in self.rounds} | ({_NOT_RUN} if self.not_run else set())
        return next((verdict for verdict in _WORST_OF_ROUNDS if verdict in seen), "")

    @property
    def shown(self) -> list[tuple[int, Result]]:
        """Returns the first result with each verdict, and its index, starting with the worst verdict."""
        firsts = {result.verdict: (index, result) for index, result in reversed(self.rounds)}
        return [firsts[verdict] for verdict in _WORST_FIRST if verdict in firsts]

    def index_of(self, verdict: str) -> int:
        return next(index for index, result in self.rounds if result.verdict == verdict)

    def count(self, verdict: str) -> int:
        return sum(result.verdict == verdict for _, result in self.rounds)


@dataclass
class _Row:
    cells: dict[str, _Cell]
    title: str = ""

    @property
    def message(self) -> str:
        """Why the test failed or ended in an error, on the first target where it did."""
        results = (result for cell in self.cells.values() for _, result in cell.shown)
        return next((result.message for result in results if result.verdict in ("failed", "error")), "")

    @property
    def rank(self) -> int:
        return min(_WORST_FIRST.index(cell.verdict) for cell in self.cells.values() if cell.verdict)


def render_html(report: Report, timelines: Sequence[Timeline | None]) -> str:
    """Returns the text of report.html. `timelines` has one entry for each of the report's results."""
    names = [*(t.name for t in report.targets), *(r.target for r in report.results)]
    targets = list(dict.fromkeys([*names, *(suite.target for suite in report.suites)]))
    rows = _rows(report, targets)
    cells = [cell for row in rows.values() for cell in row.cells.values()]
    drawn = {
        index: timeline.model_dump(by_alias=True, exclude_defaults=True)
        for cell in cells
        for index, _ in cell.shown
        if (timeline := timelines[index])
    }
    script, style = ((_PAGE / name).read_text(encoding="utf-8") for name in ("report.js", "report.css"))
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("report.html.jinja").render(
        report=report,
        partial=reasons_partial(report),
        notices=notices(report),
        causes=shared_causes(report),
        link_of=lambda result: rows[result.suite, result.name].cells[result.target].index_of(result.verdict),
        summary=summary_rows(report),
        targets=targets,
        rows=rows,
        suites=sorted({suite for suite, _ in rows}),
        counts={name: sum(cell.verdict == name for cell in cells) for name in (*VERDICTS, _NOT_RUN)},
        timelines=drawn,
        script=Markup(script),  # noqa: S704 - these two files are part of the package
        style=Markup(style),  # noqa: S704
        policy=f"default-src 'none'; script-src '{_digest(script)}'; style-src '{_digest(style)}'",
    )


def _rows(report: Report, targets: list[str]) -> dict[tuple[str, str], _Row]:
    rows: dict[tuple[str, str], _Row] = defaultdict(lambda: _Row({target: _Cell() for target in targets}))
    for index, result in enumerate(report.results):
        row = rows[result.suite, result.name]
        row.title = result.title
        row.cells[result.target].rounds.append((index, result))
    for suite in report.suites:
        for name in suite.not_run:
            rows[suite.name, name].cells[suite.target].not_run = True
    return {key: rows[key] for key in sorted(rows, key=lambda key: (rows[key].rank, key))}


def _digest(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
