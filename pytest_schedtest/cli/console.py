"""What every command has in common: exit statuses, safe output, and the form of its options."""

import argparse
import sys
from typing import Any, NoReturn, TextIO

from pytest_schedtest.files.errors import printable

BAD_SCENARIO = 2
INTERRUPTED = 2
ERROR = 3
USAGE = 4
CLOSED_PIPE = 141
"""The status that a shell reports after SIGPIPE."""


def say(*lines: str) -> None:
    _write(sys.stdout, lines)


def complain(*lines: str) -> None:
    _write(sys.stderr, lines)


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def _write(stream: TextIO, lines: tuple[str, ...]) -> None:
    encoding = stream.encoding or "utf-8"
    text = printable("".join(f"{line}\n" for line in lines))
    stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
    stream.flush()


class Parser(argparse.ArgumentParser):
    """A subcommand's argument parser. It exits with pytest's status for a bad option, and wraps no help."""

    def __init__(self, command: str, description: str, epilog: str = "", usage: str | None = None) -> None:
        super().__init__(
            prog=f"schedtest {command}",
            usage=usage,
            description=description,
            epilog=epilog,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    def add_option(self, name: str, **details: Any) -> None:
        """Adds `--NAME`, and the plugin's spelling `--schedtest-NAME` as a hidden alias."""
        details.update(dest=self.add_argument(f"--{name}", **details).dest, help=argparse.SUPPRESS)
        self.add_argument(f"--schedtest-{name}", **details)

    def error(self, message: str) -> NoReturn:
        complain(f"{self.format_usage()}{self.prog}: {message}")
        self.exit(USAGE)
