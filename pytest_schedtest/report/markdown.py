"""Renders report.md, for a CI summary or a pull request."""

import html
import re
from collections.abc import Iterator

from pytest_schedtest.harness.model.formatting import shorten
from pytest_schedtest.report.causes import describe_member, shared_causes
from pytest_schedtest.report.model import Report, Result
from pytest_schedtest.report.summary import notices, reasons_partial
from pytest_schedtest.report.table import summary_rows

_MAX_CHARACTERS = 60_000
"""The size limit of report.md. A comment on GitHub holds at most 65,536 characters."""

_MAX_FINDING_LENGTH = 6000
_MAX_TEXT_LENGTH = 500
_MAX_TESTS = 100
_SECTIONS = {"failed": "Failed", "error": "Errors", "known": "Known issues", "advisory": "Advisory"}
# An underscore inside a word is not markup, and a colon is markup only in a URL or an emoji's name.
_MARKUP = re.compile(r"[&<>\\`*\[\]|~#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.")


def render_markdown(report: Report) -> str:
    blocks, size = [], 0
    for block in _blocks(report):
        size += len(block) + 2
        if size > _MAX_CHARACTERS:
            blocks.append("There is more in report.html.")
            break
        blocks.append(block)
    return "\n\n".join(blocks) + "\n"


def escape(text: str) -> str:
    """Returns the text as one line that Markdown shows literally."""
    line = shorten(" ".join(text.split()), _MAX_TEXT_LENGTH)
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", line)


def _blocks(report: Report) -> Iterator[str]:
    yield f"# schedtest: {report.status}"
    if reasons := reasons_partial(report):
        yield f"**This run is partial:** {escape('; '.join(reasons))}."
    for target in report.targets:
        if target.missing:
            yield f"**Required and missing** on {escape(target.name)}: {escape(', '.join(target.missing))}."
    head, *rows = summary_rows(report)
    alignments = ["---", "---", *["--:"] * (len(head) - 3), "---"]
    table = [map(escape, head), alignments, *(map(escape, row) for row in rows)]
    yield "\n".join(f"| {' | '.join(row)} |" for row in table)
    yield _run_details(report)
    for heading, texts in notices(report):
        yield f"## {heading}"
        yield from map(_verbatim, texts)
    for cause in shared_causes(report):
        yield f"## {escape(cause.heading)}"
        yield _verbatim(cause.text)
        yield "\n".join(f"- {escape(describe_member(result))}" for result in cause.results[:_MAX_TESTS])
    for verdict, heading in _SECTIONS.items():
        if results := [result for result in report.results if result.verdict == verdict]:
            yield f"## {heading} ({len(results):,})"
            if verdict == "known":
                yield "They count against conformance."
            yield from _entries(results)


def _run_details(report: Report) -> str:
    versions = report.versions
    facts = [
        f"schedtest {versions.schedtest}, Kubernetes {versions.kubernetes or '?'} ({report.cluster})",
        f"Started {report.started}, took {report.seconds:.0f} s",
        f"Suites: {report.suites_digest}",
        *(f"Command: {command}" for command in report.commands[:20]),
        *sorted({f"On {result.target}: {result.note}" for result in report.results if result.note})[:20],
    ]
    return "\n".join(f"- {escape(fact)}" for fact in facts)


def _entries(results: list[Result]) -> Iterator[str]:
    """Yields a Markdown entry for each test. Errors with the same message share one entry."""
    groups: dict[object, list[Result]] = {}
    for result in results:
        key = (result.target, result.message if result.verdict == "error" else result.name)
        groups.setdefault(key, []).append(result)
    for group in groups.values():
        first = next((result for result in group if result.evidence), group[0])
        more = f" and {len(group) - 1:,} more like it" if len(group) > 1 else ""
        yield f"**{escape(first.name)}** on {escape(first.target)}{more}: {escape(first.message)}"
        if first.verdict in ("failed", "error") and first.failure and first.failure.finding:
            yield f"<details><summary>Finding</summary>\n\n{_verbatim(first.failure.finding)}\n\n</details>"


def _verbatim(text: str) -> str:
    return f"<pre>{html.escape(shorten(text, _MAX_FINDING_LENGTH))}</pre>"
