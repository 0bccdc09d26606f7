"""`schedtest list`: shows what is built in."""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pytest_schedtest.cli.catalogue import SUBJECTS, entry_of, markdown, scenarios_of
from pytest_schedtest.cli.cluster_options import parse_release
from pytest_schedtest.cli.console import Parser, counted, say
from pytest_schedtest.cluster.binaries import DEFAULT_RELEASE
from pytest_schedtest.files.errors import InputError, suggest
from pytest_schedtest.files.shipped import TARGETS, suite_names, target_names
from pytest_schedtest.target.features import FEATURES
from pytest_schedtest.target.loading import load_target

_TOPICS = ("suites", "scenarios", "features", "targets")
_DESCRIPTION = "Show the built-in suites, their scenarios, the features and the targets."
_EPILOG = """\
examples:
  schedtest list features
  schedtest list gating                        one suite's scenarios
  schedtest list scenarios --target=acme.yaml  with what it would skip, and why
  schedtest list --json"""


def main(argv: list[str]) -> int:
    options = _parse(argv)
    target = load_target(options.target, Path.cwd(), bare=False) if options.target else None
    release = parse_release(options.k8s or DEFAULT_RELEASE)
    suites = options.suite or suite_names()
    topics = options.topics or (("suites", "scenarios") if options.suite else _TOPICS)
    needs_suites = {"suites", "scenarios"} & set(topics) or options.format == "markdown"
    loaded = suites if needs_suites else ()
    entries = [entry_of(suite, one, target, release) for suite in loaded for one in scenarios_of(suite)]
    data: dict[str, Any] = {
        "suites": [_suite_entry(name, entries, with_skips=bool(target)) for name in suites],
        "scenarios": entries,
        "features": [
            {"name": name, "description": text} | ({"offered": name in target.offers()} if target else {})
            for name, text in FEATURES.items()
        ],
        "targets": [{"name": name, "description": _description(name)} for name in target_names()],
    }
    if options.format == "markdown":
        say(*markdown(data["suites"], entries))
    elif options.format == "json":
        say(json.dumps({topic: data[topic] for topic in topics}, indent=2))
    else:
        rows = dict(zip(_TOPICS, (_suite_rows, _scenario_rows, _feature_rows, _target_rows), strict=True))
        say("\n\n".join(_table(list(rows[topic](data[topic]))) for topic in topics))
    return 0


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = Parser("list", _DESCRIPTION, _EPILOG)
    choices = f"{', '.join(_TOPICS)}, a suite or a target (default: all)"
    parser.add_argument("words", nargs="*", metavar="WHAT", help=choices)
    parser.add_option("suite", action="append", metavar="NAME", help="only this suite; repeatable")
    parser.add_option("target", metavar="NAME|FILE", help="say what this target would skip, and why")
    parser.add_option("k8s", metavar="VERSION", help=f"on this release (default: {DEFAULT_RELEASE})")
    parser.add_argument("--format", choices=("text", "json", "markdown"), help="markdown is the catalogue")
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="--format=json")
    options = parser.parse_intermixed_args(argv)
    options.topics = [topic for topic in _TOPICS if topic in options.words]
    suites = [name for entry in options.suite or () for name in entry.replace(",", " ").split() or [""]]
    if (unknown := next((name for name in suites if name not in suite_names()), None)) is not None:
        raise InputError(f"unknown suite {unknown!r}; {suggest(unknown, suite_names())}")
    for word in (word for word in options.words if word not in _TOPICS):
        if word in suite_names():
            suites.append(word)
        elif word not in target_names() and not {".", "/"} & set(word):
            raise InputError(f"can't list {word!r}; {suggest(word, [*_TOPICS, *suite_names()])}")
        elif options.target:
            raise InputError(f"{options.target} and {word} are both targets; name one")
        else:
            options.target = word
    options.suite = list(dict.fromkeys(suites))
    return options


def _suite_entry(name: str, entries: list[dict[str, Any]], *, with_skips: bool) -> dict[str, Any]:
    own = [entry for entry in entries if entry["suite"] == name]
    counts = {"scenarios": len(own), "tests": sum(entry["tests"] for entry in own)}
    if with_skips:
        counts["skipped"] = sum(len(entry["skipped"]) for entry in own)
    return {"name": name, "subject": SUBJECTS.get(name, ""), **counts}


def _description(target: str) -> str:
    """Returns the first sentence of the comment at the top of a built-in target's file."""
    lines = (TARGETS / f"{target}.yaml").read_text(encoding="utf-8").partition("\napiVersion")[0].splitlines()
    return " ".join(line.removeprefix("#").strip() for line in lines).partition(". ")[0].removesuffix(".")


def _suite_rows(suites: list[dict[str, Any]]) -> Iterator[Sequence[str]]:
    counts = [key for key in ("scenarios", "tests", "skipped") if key in suites[0]]
    yield "SUITE", *map(str.upper, counts), "SHOWS THAT THE COMPONENT"
    for suite in suites:
        yield suite["name"], *(str(suite[key]) for key in counts), suite["subject"]


def _scenario_rows(entries: list[dict[str, Any]]) -> Iterator[Sequence[str]]:
    yield "SCENARIO", "LEVEL", "TITLE"
    for entry in entries:
        notes = [counted(entry["tests"], "case")] if entry["cases"] else []
        if entry["requires"]:
            notes.append(f"requires {', '.join(entry['requires'])}")
        skips = entry.get("skipped", [])
        for reason in dict.fromkeys(skip["reason"] for skip in skips):
            cases = [skip["case"] for skip in skips if skip["reason"] == reason]
            which = "" if len(cases) == entry["tests"] else f" in {', '.join(cases)}"
            notes.append(f"skipped{which}: {reason}")
        yield (
            entry["id"],
            entry["level"],
            f"{entry['title']} ({'; '.join(notes)})" if notes else entry["title"],
        )


def _feature_rows(features: list[dict[str, Any]]) -> Iterator[Sequence[str]]:
    yield "FEATURE", *(["OFFERED"] if "offered" in features[0] else []), "MEANING"
    for feature in features:
        offered = ["yes" if feature["offered"] else "no"] if "offered" in feature else []
        yield feature["name"], *offered, feature["description"]


def _target_rows(targets: list[dict[str, Any]]) -> Iterator[Sequence[str]]:
    yield "TARGET", "IS"
    yield from ((target["name"], target["description"]) for target in targets)


def _table(rows: list[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
