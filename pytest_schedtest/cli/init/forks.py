"""Recognises a built-in target's scheduler, or a fork of it, and writes a file that extends the target."""

import argparse
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from pytest_schedtest.cli.init.inference import needs_working_folder, program_in_file, relative_to
from pytest_schedtest.cli.init.program import CLUSTER_FLAGS, HelpText, take_flag, title_of
from pytest_schedtest.cli.init.quoting import block, literal
from pytest_schedtest.files.reader import read_documents
from pytest_schedtest.files.shipped import TARGETS, target_names
from pytest_schedtest.files.variables import variables_in
from pytest_schedtest.kube.objects import Obj, dig


@dataclass
class ForkFile:
    """The contents of a target file that extends a built-in target."""

    keys: Obj
    notes: list[str] = field(default_factory=list)

    def text(self) -> str:
        base = self.keys["extends"]
        head = [
            f"# The built-in target {base}, with your program in place of its scheduler. Mappings merge with",
            f"# those of {base}, `null` removes a key, and anything else replaces. Its known issues are",
            "# inherited: remove each one that you have fixed, like this.",
            "# knownIssues: {bind-reply-lost: null}",
        ]
        return "\n".join([*head, *block(self.keys)]) + "\n"

    def own_text(self) -> str:
        """Returns the file without what it inherits. This loads even if no checkout has been named yet."""
        own = {key: value for key, value in self.keys.items() if key not in ("extends", "install")}
        own["components"] = {"scheduler": {"command": own["components"]["scheduler"]["command"]}}
        return "\n".join(block({"schedulerName": "default-scheduler"} | own)) + "\n"


def recognise_by_name(command: list[str]) -> Obj | None:
    """Returns the built-in target whose scheduler's name is part of the program's.

    The target's own name is enough only if its scheduler has no flags by which a fork could be recognised.
    """
    title = title_of(command).lower()
    names = ((base, _program(base) if _args(base) else base["name"]) for base in _bases())
    return next((base for base, name in names if _has_word(title, name)), None)


def recognise_by_help(usage: HelpText) -> Obj | None:
    """Returns the built-in target whose flags the program takes, or which it names if that has no flags."""
    for base in _bases():
        flags = [_flag(word) for word in _args(base) if word.startswith("--")]
        is_named = _has_word(usage.text.lower(), base["name"]) and not usage.flag(*CLUSTER_FLAGS)
        if all(map(usage.flag, flags)) if flags else is_named:
            return base
    return None


def extend(base: Obj, options: argparse.Namespace, command: list[str], folder: Path) -> ForkFile:
    """Returns a file that runs `command` as the scheduler of `base`. It will be written in `folder`."""
    words = list(command)
    take_flag(words, *CLUSTER_FLAGS)
    served = take_flag(words, "scheduler-name")
    scheduler: Obj = {"command": [program_in_file(words[0], folder), *literal(words[1:])]}
    if own := {_flag(word) for word in words[1:] if word.startswith("-")} & set(map(_flag, _args(base))):
        scheduler["args"] = [word for word in _args(base) if _flag(word) not in own]
    if needs_working_folder(words):
        scheduler["cwd"] = relative_to(folder, ".")
    components = {"scheduler": scheduler}
    for name, spec in base["components"].items():
        beside = str(Path(words[0]).with_name(spec["command"][0]))
        if name != "scheduler" and "/" in words[0] and os.access(beside, os.X_OK):
            components[name] = {
                "command": [program_in_file(beside if "/" in beside else f"./{beside}", folder)]
            }
    install = []
    if options.install:  # A list replaces the inherited one, so it must repeat that.
        install = [
            path if path.startswith("${") else literal(os.path.normpath(TARGETS / path))
            for path in base["install"]
        ]
        install += [relative_to(folder, path) for path in options.install]
    keys = {
        "apiVersion": "sched.test/v1",
        "kind": "Target",
        "name": options.name,
        "extends": base["name"],
        "schedulerName": literal(options.scheduler_name or served),
        "install": install,
        "components": components,
        "maxBackoff": options.max_backoff,
        "retryPeriod": options.retry_period,
    }
    notes = [
        f"{title_of(command)} is {base['name']}'s scheduler or a fork of it, so the file extends it.",
        "If that is wrong, give --style.",
    ]
    if others := [spec["command"][0] for name, spec in base["components"].items() if name not in components]:
        notes.append(f"It also runs {' and '.join(others)} from PATH.")
    needed = sorted(name.removeprefix("env.") for name in variables_in(base) if name.startswith("env."))
    notes += [f"Set {name} to your checkout, from which the CRDs are read." for name in needed]
    return ForkFile({key: value for key, value in keys.items() if value}, notes)


def _bases() -> list[Obj]:
    """Returns the built-in targets whose scheduler is one program on PATH."""
    documents = (read_documents(TARGETS / f"{name}.yaml")[0] for name in target_names())
    return [one for one in documents if len(dig(one, "components", "scheduler", "command") or ()) == 1]


def _program(base: Obj) -> str:
    return str(base["components"]["scheduler"]["command"][0])


def _args(base: Obj) -> list[str]:
    return list(base["components"]["scheduler"].get("args", ()))


def _flag(word: str) -> str:
    return word.partition("=")[0].lstrip("-")


def _has_word(text: str, word: str) -> bool:
    return bool(re.search(rf"(?<![a-z]){re.escape(word)}(?![a-z])", text))
