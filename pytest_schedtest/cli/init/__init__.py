"""`schedtest init`: writes a target file for a program."""

import argparse
import os
import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path

from pytest_schedtest.cli.console import Parser, complain, say
from pytest_schedtest.cli.init.forks import ForkFile, extend, recognise_by_help, recognise_by_name
from pytest_schedtest.cli.init.inference import infer_style, infer_target, slug
from pytest_schedtest.cli.init.program import HelpText, find_command, read_help, title_of
from pytest_schedtest.cli.init.target_file import TargetFile
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.files.manifests import read_manifests
from pytest_schedtest.files.scalars import parse_duration
from pytest_schedtest.files.shipped import target_names
from pytest_schedtest.process.scratch import make_scratch, remove_scratch
from pytest_schedtest.report.atomic import write_atomically
from pytest_schedtest.target.loading import load_target

_DESCRIPTION = """\
Write a commented target file that starts PROGRAM with ARGS.

PROGRAM is run once with --help, with no access to a cluster, to learn which style it has:
  framework  built on kube-scheduler; it gets a KubeSchedulerConfiguration
  flags      takes --kubeconfig or --scheduler-name
  env        anything else; it must read the file that KUBECONFIG names
For the scheduler of a built-in target, or a fork of it, the file extends that target."""
_EPILOG = """\
These options may also follow PROGRAM. Whatever follows `--` is the program's.

examples:
  schedtest init ./bin/acme-scheduler
  schedtest init ./bin/kube-scheduler --config=deploy/config.yaml --install=crds
  schedtest init --scheduler-name=acme -- python -m acme --verbose"""
_STYLES = {
    "framework": "takes a KubeSchedulerConfiguration, so the file gives it one for testing",
    "flags": "is given its settings by flags",
    "env": "shows no --kubeconfig flag, so it must read the file that KUBECONFIG names",
}
_ALSO_PROGRAM_FLAGS = ("--config", "--scheduler-name")
"""The flags of `init` that belong to the program if they follow PROGRAM. `init` still reads them."""


def main(argv: list[str]) -> int:
    options, words = _parse(argv)
    command = find_command(words)
    options.name = options.name or _default_name(command)
    path = _output_path(options, command)
    folder = Path.cwd() if path is None else path.resolve().parent
    for manifests in options.install or ():
        read_manifests(Path(manifests), None)
    target = _describe_program(options, command, folder)
    notes = target.notes
    if path is None:
        sys.stdout.write(target.text())
        complain(*notes)
        return 0
    try:
        write_atomically(path.resolve(), target.text(), overwrite=options.force)
    except OSError as error:
        raise InputError(f"can't write {path} ({error.strerror}); choose another --output=FILE") from None
    file = shlex.quote(f"./{path}" if str(path).startswith("-") or str(path) in target_names() else str(path))
    say(f"Wrote {path}.", *notes, "", "Next:", f"  schedtest doctor {file}")
    say(f"  pytest -p schedtest --schedtest-target={file} --schedtest-suite=gating")
    say(f"  pytest -p schedtest --schedtest-target={file} -n auto --schedtest-report=report")
    return 0


def _describe_program(options: argparse.Namespace, command: list[str], folder: Path) -> TargetFile | ForkFile:
    may_be_fork = not (options.style or options.config or options.plugin or options.disable_plugin)
    base = recognise_by_name(command) if may_be_fork else None
    usage = HelpText() if base or options.style == "env" else read_help(command)
    if may_be_fork and (base := base or recognise_by_help(usage)):
        fork = extend(base, options, command, folder)
        _check_loads(fork.own_text())
        return fork
    style = options.style or infer_style(options, command, usage)
    target = infer_target(options, command, usage, style, folder)
    _check_loads(replace(target, install=[]).text())
    target.notes.insert(0, f"{title_of(command) or command[0]} {_STYLES[style]}.")
    if not usage.exited:
        target.notes.append("It did not end on --help, and was stopped. If the style is wrong, give --style.")
    return target


def _parse(argv: list[str]) -> tuple[argparse.Namespace, list[str]]:
    """Returns the options of `init`, and the program with its arguments."""
    parser = Parser("init", _DESCRIPTION, _EPILOG, usage="%(prog)s [options] [--] PROGRAM [ARGS...]")
    add = parser.add_argument
    switch = add("--force", action="store_true", help="overwrite the file if it exists")
    valued = [
        add("-o", "--output", metavar="FILE", help="where to write, or - to print (default: NAME.yaml)"),
        add("--name", help="the target's name (default: from the program's)"),
        add("--scheduler-name", metavar="NAME", help="the spec.schedulerName that it serves"),
        add("--style", choices=_STYLES, help="if its --help does not tell"),
        add("--config", metavar="FILE", help="your KubeSchedulerConfiguration, or manifests that hold it"),
        add("--plugin", action="append", metavar="NAME", help="a framework plugin to enable; repeatable"),
        add("--disable-plugin", action="append", metavar="NAME", help="one to disable; repeatable"),
        add("--install", action="append", metavar="PATH", help="manifests that it needs, such as CRDs"),
        add("--max-backoff", metavar="TIME", help="its longest wait before it tries a pod again"),
        add("--retry-period", metavar="TIME", help="if it retries, or lists, on a timer"),
    ]
    takes_value = {flag for action in valued for flag in action.option_strings}
    own: list[str] = []
    words: list[str] = []
    rest = iter(argv)
    for word in rest:
        flag = word.partition("=")[0]
        if word == "--":
            words += rest
        elif flag in takes_value and not (words and flag in _ALSO_PROGRAM_FLAGS):
            value = word.partition("=")[2] if "=" in word else next(rest, "")
            if not value or (value.startswith("--") and "=" not in word):
                parser.error(f"{flag} needs a value")
            own.append(f"{flag}={value}")
        elif word in (*switch.option_strings, "-h", "--help") or (word.startswith("-") and not words):
            own.append(word)
        else:
            words.append(word)
    options = parser.parse_args(own)
    if not words or not words[0]:
        parser.error("name the scheduler's program, as in: schedtest init ./bin/acme-scheduler")
    if invalid := next((word for word in argv if re.search("[\0\ud800-\udfff]", word)), None):
        parser.error(f"{invalid!r} is not UTF-8 text, which is all that a target file can hold; rename it")
    for flag, value in (("--max-backoff", options.max_backoff), ("--retry-period", options.retry_period)):
        try:
            parse_duration(value or 0)
        except ValueError as error:
            parser.error(f"{flag}: {error}")
    return options, words


def _default_name(command: list[str]) -> str:
    """Returns a target name from the program's name, such as `acme` for `acme_scheduler.py`."""
    name = slug(title_of(command))[:50].strip("-") or "scheduler"
    name = re.sub(r"(?<!kube)-scheduler$", "", name)
    return f"my-{name}" if name in (*target_names(), "scheduler") else name


def _output_path(options: argparse.Namespace, command: list[str]) -> Path | None:
    if options.output == "-":
        return None
    name = options.name
    if not re.fullmatch(r"\w[-\w.]{0,199}", name, re.ASCII):
        raise InputError(f"--name: {name!r} won't do; use up to 200 letters, digits, '-', '_' and '.'")
    path = Path(os.path.expanduser(options.output or f"{name}.yaml"))  # noqa: PTH111 - never raises
    if options.output and (os.path.isdir(path) or options.output.endswith("/")):  # noqa: PTH112
        path /= f"{name}.yaml"
    if path.name.endswith((".sched.yaml", ".sched.yml")):
        raise InputError(f"pytest would take {path.name} for a scenario; name it like {name}.yaml")
    if os.path.lexists(path):
        inputs = [options.config or "", *(options.install or ()), *(w.rpartition("=")[2] for w in command)]
        if os.path.realpath(path) in map(os.path.realpath, inputs):
            raise InputError(f"{path} is one of the scheduler's own files; choose another --output=FILE")
        if not os.path.isfile(path):  # noqa: PTH113 - never raises
            raise InputError(f"{path} is not a file; choose another --output=FILE, or - to print it")
        if not options.force:
            raise InputError(f"{path} exists already; add --force to overwrite it, or give --output=FILE")
    return path


def _check_loads(text: str) -> None:
    """Raises InputError if the target file would not load. `main` has already checked the manifests."""
    scratch = make_scratch("init")
    try:
        (scratch / "target.yaml").write_text(text, encoding="utf-8")
        load_target("target.yaml", scratch)
    except InputError as error:
        raise InputError(error.problem) from None
    except UnicodeEncodeError:
        raise InputError("this folder's name is not UTF-8 text; rename it, or write the file here") from None
    finally:
        remove_scratch(scratch)
