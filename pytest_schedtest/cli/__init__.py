"""The `schedtest` command."""

import argparse
import os
import runpy
import sys
from importlib import import_module, metadata

from pytest_schedtest.cli.console import CLOSED_PIPE, INTERRUPTED, USAGE, complain
from pytest_schedtest.files.errors import InputError

_COMMANDS = {
    "init": "write a target file for your scheduler's program",
    "doctor": "check this machine, and start a target once",
    "lint": "check scenario and target files, with no cluster",
    "list": "show the suites, scenarios, features and built-in targets",
    "fetch": "download Kubernetes into the cache, for offline use",
    "schema": "print the JSON Schema of a scenario, a target or a report",
    "compare": "show what changed between two reports",
    "merge": "join the reports of a split run",
    "explore": "search a scheduler for bugs that no scenario is about",
    "cleanup": "remove what a killed run left on an existing cluster",
}
# Each component is a separate program, which this package does not import.
_COMPONENTS = {
    "scheduler": "run the bundled scheduler, with its throttler",
    "operator": "run the bundled operator",
    "descheduler": "run the bundled descheduler",
}


def main(argv: list[str] | None = None) -> int:
    """Runs a subcommand, which is a module with a `main`, and returns the exit status."""
    words = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog="schedtest",
        description="Begin with `schedtest init PROGRAM`. "
        "To judge a scheduler, run: pytest -p schedtest --schedtest-target=FILE",
        epilog="`schedtest COMMAND --help` describes a command.",
    )
    parser.add_argument("--version", action="version", version=f"schedtest {_version()}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, text in (_COMMANDS | _COMPONENTS).items():
        commands.add_parser(name, help=text, add_help=False)
    if not words:
        parser.exit(USAGE, parser.format_help())
    command = parser.parse_args(words[:1]).command
    if command in _COMMANDS:
        return _run(command, words[1:])
    sys.argv[1:] = words[1:]
    runpy.run_module(f"pytest_schedtest.bundled.{command}", run_name="__main__")
    return 0


def _run(command: str, words: list[str]) -> int:
    try:
        try:
            return int(import_module(f"{__name__}.{command}").main(words))
        finally:
            sys.stdout.flush()
    except InputError as error:
        complain(f"schedtest {command}: {error}")
        return USAGE
    except KeyboardInterrupt:
        complain(f"schedtest {command}: interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Otherwise Python's flush at exit would fail too.
        return CLOSED_PIPE


def _version() -> str:
    try:
        return metadata.version("pytest-schedtest")
    except metadata.PackageNotFoundError:  # The bundled image has the package's files alone.
        return "(not installed)"
