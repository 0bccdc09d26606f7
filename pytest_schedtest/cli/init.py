"""`schedtest init`: writes a target file for a program."""

import argparse
import os
import re
import secrets
import shlex
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from pytest_schedtest.cli import framework
from pytest_schedtest.cli.config_search import holds_configuration
from pytest_schedtest.cli.console import Parser, complain, say
from pytest_schedtest.cli.draft import Draft
from pytest_schedtest.cli.program import CLUSTER_FLAGS, Help, find_command, read_help, take_flag, title_of
from pytest_schedtest.cli.quoting import literal
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.files.manifests import read_manifests
from pytest_schedtest.files.scalars import parse_duration
from pytest_schedtest.files.shipped import target_names
from pytest_schedtest.process.scratch import make_scratch, remove_scratch
from pytest_schedtest.target.configuration import KIND
from pytest_schedtest.target.loading import load_target

_DESCRIPTION = """\
Write a commented target file that starts PROGRAM with ARGS.

PROGRAM is run once with --help, shown no cluster, to learn which style it has:
  framework  built on kube-scheduler; it gets a KubeSchedulerConfiguration
  flags      takes --kubeconfig or --scheduler-name
  env        anything else; it must read the file that KUBECONFIG names"""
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
_SHARED = ("--config", "--scheduler-name")
"""After PROGRAM these are the program's own, and are read from there."""


def main(argv: list[str]) -> int:
    options, words = _parse(argv)
    command = find_command(words)
    name = options.name or _name_for(command)
    path = _output(options, name, command)
    folder = Path.cwd() if path is None else path.resolve().parent
    for manifests in options.install or ():
        read_manifests(Path(manifests), None)
    shown = Help() if options.style == "env" else read_help(command)
    style = options.style or _style(options, command, shown)
    draft, notes = _draft(options, command, shown, style=style, name=name, folder=folder)
    _check(draft)
    notes.insert(0, f"{title_of(command) or command[0]} {_STYLES[style]}.")
    if not shown.ended:
        notes.append("It did not end on --help, and was stopped. If the style is wrong, give --style.")
    if path is None:
        sys.stdout.write(draft.text())
        complain(*notes)
        return 0
    _write(path, draft.text(), force=options.force)
    file = shlex.quote(f"./{path}" if str(path).startswith("-") or str(path) in target_names() else str(path))
    say(f"Wrote {path}.", *notes, "", "Next:", f"  schedtest doctor {file}")
    say(f"  pytest -p schedtest --schedtest-target={file} --schedtest-suite=gating")
    say(f"  pytest -p schedtest --schedtest-target={file} -n 4 --schedtest-report=report")
    return 0


def _parse(argv: list[str]) -> tuple[argparse.Namespace, list[str]]:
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
        elif flag in takes_value and not (words and flag in _SHARED):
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
    if odd := next((word for word in argv if re.search("[\0\ud800-\udfff]", word)), None):
        parser.error(f"{odd!r} is not UTF-8 text, which is all that a target file can hold; rename it")
    for flag, value in (("--max-backoff", options.max_backoff), ("--retry-period", options.retry_period)):
        try:
            parse_duration(value or 0)
        except ValueError as error:
            parser.error(f"{flag}: {error}")
    return options, words


def _name_for(command: list[str]) -> str:
    """`acme_scheduler.py` is acme."""
    name = re.sub(r"[^a-z0-9]+", "-", title_of(command).lower())[:50].strip("-") or "scheduler"
    name = re.sub(r"(?<!kube)-scheduler$", "", name)
    return f"my-{name}" if name in (*target_names(), "scheduler") else name


def _output(options: argparse.Namespace, name: str, command: list[str]) -> Path | None:
    if options.output == "-":
        return None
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


def _style(options: argparse.Namespace, command: list[str], shown: Help) -> str:
    own_config = take_flag(list(command), "config")
    if (
        (shown.flag("config") and (shown.flag("write-config-to") or KIND in shown.text))
        or (own_config and holds_configuration(Path(own_config)))
        or options.config
    ):
        return "framework"
    is_given = take_flag(list(command), "kubeconfig") is not None
    return "flags" if is_given or shown.flag("kubeconfig", "kube-config", "scheduler-name") else "env"


def _draft(  # noqa: PLR0913
    options: argparse.Namespace, command: list[str], shown: Help, *, style: str, name: str, folder: Path
) -> tuple[Draft, list[str]]:
    words, notes = list(command), []
    had_kubeconfig = take_flag(list(words), "kubeconfig") is not None
    if take_flag(words, *CLUSTER_FLAGS) is not None:
        notes.append("The cluster that you named is left out: schedtest gives it one of its own.")
    served = options.scheduler_name or take_flag(list(words), "scheduler-name")
    usual = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-") or "scheduler"
    draft = Draft(name, literal(served or usual), [])
    if style == "framework":
        config = _configuration(options, words, served)
        notes += config.notes()
        if not served and config.own_name():
            draft.scheduler_name = literal(config.own_name())
        added = _configure(draft, config, words, shown)
    elif options.plugin or options.disable_plugin or options.config:
        raise InputError(
            f"plugins and --config are for a scheduler built on kube-scheduler, and {words[0]} does not "
            "look like one; add --style=framework, or put `--` before the program's own arguments"
        )
    else:
        added = _flags(words, shown, has_kubeconfig=had_kubeconfig or options.style == "flags")
        if not served and not any("${schedulerName}" in word for word in added):
            notes.append(f"Check schedulerName in the file: {usual!r} is a guess at the name that it serves.")
    draft.command = [_program(words[0], folder), *literal(words[1:]), *added]
    draft.cwd = _from(folder, ".") if _needs_this_folder(words) else ""
    draft.install = [_from(folder, path) for path in options.install or ()]
    draft.max_backoff = options.max_backoff or draft.max_backoff
    draft.retry_period = options.retry_period or ""
    return draft, notes


def _configuration(
    options: argparse.Namespace, words: list[str], served: str | None
) -> framework.Configuration:
    source = take_flag(words, "config") or options.config
    config = (
        framework.read_configuration(Path(source), served) if source else framework.Configuration({}, [{}])
    )
    enabled, disabled = (
        ",".join(names or ()).replace(",", " ").split() for names in (options.plugin, options.disable_plugin)
    )
    config.switch(on=enabled, off=disabled)
    return config


def _configure(draft: Draft, config: framework.Configuration, words: list[str], shown: Help) -> list[str]:
    """Fills in what is known of a scheduler that is built on kube-scheduler, and returns its flags."""
    draft.config, draft.features, draft.max_backoff = config.lines(), config.features(), "1s"
    take_flag(words, "scheduler-name")
    words[1:] = [word for word in words[1:] if word.partition("=")[0] != "--leader-elect"]
    ours = {"bind-address": "127.0.0.1", "secure-port": "${port.metrics}", "port": "${port.http}"}
    if shown.flag("secure-port") and shown.flag("authorization-always-allow-paths"):
        ours["authorization-always-allow-paths"] = "/metrics"
        draft.metrics = "https://127.0.0.1:${port.metrics}/metrics"
    ours = {flag: value for flag, value in ours.items() if shown.flag(flag)}
    take_flag(words, *ours)
    return ["--config=${dir}/config.yaml", *(f"--{flag}={value}" for flag, value in ours.items())]


def _flags(words: list[str], shown: Help, *, has_kubeconfig: bool) -> list[str]:
    added = []
    if flag := shown.flag("kubeconfig", "kube-config") or "--kubeconfig" * has_kubeconfig:
        added += [flag, "${kubeconfig}"]
    was_named = take_flag(words, "scheduler-name") is not None
    if flag := shown.flag("scheduler-name") or "--scheduler-name" * was_named:
        added += [flag, "${schedulerName}"]
    if shown.is_on_by_default("leader-elect") and not any("leader-elect" in word for word in words):
        added.append("--leader-elect=false")
    return added


def _program(program: str, folder: Path) -> str:
    found = Path(shutil.which(program) or program).absolute()
    python = Path(sys.executable)
    if found.parent == python.parent and found.resolve() == python.resolve():
        return "${python}"
    return _from(folder, program) if "/" in program else str(literal(program))


def _from(folder: Path, path: str) -> str:
    """A path that was typed here, as the target file in that folder must name it."""
    if Path(path).is_absolute():
        return str(literal(path))
    way = Path(os.path.relpath(Path.cwd(), folder), path)
    return "${here}" + (f"/{literal(str(way))}" if way.parts else "")


def _needs_this_folder(words: list[str]) -> bool:
    """Arguments are left as they are: `scheduler` may be a subcommand even where it is also a folder."""
    values = [value for word in words[1:] for value in (word, word.partition("=")[2]) if value]
    return any(
        re.fullmatch(r"-m[\w.]*|run", value) or (not value.startswith("/") and os.path.exists(value))  # noqa: PTH110
        for value in values
    )


def _check(draft: Draft) -> None:
    """What is written always loads. The manifests have been read already, from where they are."""
    scratch = make_scratch("init")
    try:
        (scratch / "target.yaml").write_text(replace(draft, install=[]).text(), encoding="utf-8")
        load_target("target.yaml", scratch)
    except InputError as error:
        raise InputError(error.problem) from None
    except UnicodeEncodeError:
        raise InputError("this folder's name is not UTF-8 text; rename it, or write the file here") from None
    finally:
        remove_scratch(scratch)


def _write(path: Path, text: str, *, force: bool) -> None:
    """An interrupted or failed write leaves the old file as it was."""
    real = path.resolve()
    spare = real.with_name(f".schedtest-{secrets.token_hex(4)}")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        try:
            spare.write_text(text, encoding="utf-8")
            if not force:
                real.touch(exist_ok=False)
            spare.replace(real)
        finally:
            spare.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"can't write {path} ({error.strerror}); choose another --output=FILE") from None
