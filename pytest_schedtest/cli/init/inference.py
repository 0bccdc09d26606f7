"""Works out the contents of a target file from `init`'s options, the program's arguments and its help."""

import argparse
import os
import re
import shutil
import sys
from pathlib import Path

from pytest_schedtest.cli.init.config_search import holds_configuration
from pytest_schedtest.cli.init.program import CLUSTER_FLAGS, HelpText, flag_value, take_flag
from pytest_schedtest.cli.init.quoting import literal
from pytest_schedtest.cli.init.scheduler_config import SchedulerConfig, read_configuration
from pytest_schedtest.cli.init.target_file import TargetFile
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.target.configuration import KIND


def infer_style(options: argparse.Namespace, command: list[str], usage: HelpText) -> str:
    takes_config = usage.flag("config") and (usage.flag("write-config-to") or KIND in usage.text)
    own_config = flag_value(command, "config")
    if takes_config or options.config or (own_config and holds_configuration(Path(own_config))):
        return "framework"
    has_kubeconfig = flag_value(command, "kubeconfig") is not None
    return "flags" if has_kubeconfig or usage.flag("kubeconfig", "kube-config", "scheduler-name") else "env"


def infer_target(
    options: argparse.Namespace, command: list[str], usage: HelpText, style: str, folder: Path
) -> TargetFile:
    """Returns the contents of a target file that runs `command`. The file will be written in `folder`."""
    words = list(command)
    names_cluster = take_flag(words, *CLUSTER_FLAGS) is not None
    served = options.scheduler_name or flag_value(words, "scheduler-name")
    guess = slug(options.name).strip("-") or "scheduler"
    target = TargetFile(options.name, literal(served or guess))
    if names_cluster:
        target.notes.append("The cluster that you named is left out: schedtest gives it one of its own.")
    if style == "framework":
        source = take_flag(words, "config") or options.config
        config = read_configuration(Path(source), served) if source else SchedulerConfig({}, [{}])
        config.set_plugins(enabled=_names(options.plugin), disabled=_names(options.disable_plugin))
        target.scheduler_name = literal(served or config.own_name() or guess)
        target.config, target.features, target.max_backoff = config.lines(), config.features(), "1s"
        target.notes += config.notes()
        flags = _framework_flags(target, words, usage)
    elif options.plugin or options.disable_plugin or options.config:
        raise InputError(
            f"plugins and --config are for a scheduler built on kube-scheduler, and {words[0]} does not "
            "look like one; add --style=framework, or put `--` before the program's own arguments"
        )
    else:
        has_kubeconfig = flag_value(command, "kubeconfig") is not None or options.style == "flags"
        flags = _plain_flags(words, usage, has_kubeconfig=has_kubeconfig)
        if not served and "${schedulerName}" not in flags:
            note = f"Check schedulerName in the file: {guess!r} is a guess at the name that it serves."
            target.notes.append(note)
    target.command = [program_in_file(words[0], folder), *literal(words[1:]), *flags]
    target.cwd = relative_to(folder, ".") if needs_working_folder(words) else ""
    target.install = [relative_to(folder, path) for path in options.install or ()]
    target.max_backoff = options.max_backoff or target.max_backoff
    target.retry_period = options.retry_period or ""
    return target


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower())


def _names(values: list[str] | None) -> list[str]:
    return ",".join(values or ()).replace(",", " ").split()


def _framework_flags(target: TargetFile, words: list[str], usage: HelpText) -> list[str]:
    """Returns the flags for a program built on kube-scheduler, and removes from `words` what they replace."""
    words[1:] = [word for word in words[1:] if word.partition("=")[0] != "--leader-elect"]
    flags = {"bind-address": "127.0.0.1", "secure-port": "${port.metrics}", "port": "${port.http}"}
    if usage.flag("secure-port") and usage.flag("authorization-always-allow-paths"):
        flags["authorization-always-allow-paths"] = "/metrics"
        target.metrics = "https://127.0.0.1:${port.metrics}/metrics"
    flags = {flag: value for flag, value in flags.items() if usage.flag(flag)}
    take_flag(words, "scheduler-name", *flags)
    return ["--config=${dir}/config.yaml", *(f"--{flag}={value}" for flag, value in flags.items())]


def _plain_flags(words: list[str], usage: HelpText, *, has_kubeconfig: bool) -> list[str]:
    """Returns the flags for any other program, and removes from `words` what they replace."""
    flags = []
    if (flag := usage.flag("kubeconfig", "kube-config")) or has_kubeconfig:
        flags += [flag or "--kubeconfig", "${kubeconfig}"]
    was_named = take_flag(words, "scheduler-name") is not None
    if (flag := usage.flag("scheduler-name")) or was_named:
        flags += [flag or "--scheduler-name", "${schedulerName}"]
    if usage.is_on_by_default("leader-elect") and not any("leader-elect" in word for word in words):
        flags.append("--leader-elect=false")
    return flags


def program_in_file(program: str, folder: Path) -> str:
    found, python = Path(shutil.which(program) or program).absolute(), Path(sys.executable)
    if found.parent == python.parent and found.resolve() == python.resolve():
        return "${python}"
    return relative_to(folder, program) if "/" in program else str(literal(program))


def relative_to(folder: Path, path: str) -> str:
    """Converts a path from the command line into the form that a target file in `folder` needs."""
    if Path(path).is_absolute():
        return str(literal(path))
    relative = Path(os.path.relpath(Path.cwd(), folder), path)
    return "${here}" + (f"/{literal(str(relative))}" if relative.parts else "")


def needs_working_folder(words: list[str]) -> bool:
    """Returns whether an argument is `-m`, `run` or an existing relative path, so the target needs `cwd`."""
    # Relative arguments are not rewritten, because `scheduler` may be a subcommand as well as a folder.
    values = [value for word in words[1:] for value in (word, word.partition("=")[2]) if value]
    return any(
        re.fullmatch(r"-m[\w.]*|run", value) or (not value.startswith("/") and os.path.exists(value))  # noqa: PTH110
        for value in values
    )
