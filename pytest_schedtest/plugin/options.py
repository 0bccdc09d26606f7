"""The command-line options, each of which is also an ini key."""

from itertools import pairwise
from typing import Any

import pytest

OPTIONS: dict[str, tuple[str, str, str]] = {
    "target": ("list", "NAME|FILE", "what is tested; repeat it for several targets (default: bundled)"),
    "suite": ("list", "NAME", "a built-in suite to run; repeatable (default: all)"),
    "cluster": ("text", "local", "where to run (default: local)"),
    "k8s": ("text", "VERSION", "the Kubernetes release, like 1.32 or 1.32.2"),
    "bin-dir": ("text", "DIR", "use these binaries and download nothing (default: $KUBEBUILDER_ASSETS)"),
    "require": ("list", "A,B", "fail the run if a target lacks these features"),
    "strict": ("flag", "", "a failed `should` fails the run"),
    "timeout-scale": ("text", "X", "stretch deadlines, for a slow machine (default: 1)"),
    "repeat": ("text", "N", "run each scenario N times (default: 1)"),
    "fresh": ("flag", "", "start new component processes for every scenario"),
}


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("schedtest", "judging Kubernetes schedulers")
    for name, (kind, metavar, text) in OPTIONS.items():
        if kind == "flag":
            group.addoption(f"--schedtest-{name}", action="store_true", default=None, help=text)
            parser.addini(key_of(name), text, type="bool", default=False)
        else:
            action = "append" if kind == "list" else "store"
            group.addoption(f"--schedtest-{name}", action=action, metavar=metavar, help=text)
            if kind == "list":
                parser.addini(key_of(name), text, type="linelist")
            else:
                parser.addini(key_of(name), text)


def key_of(name: str) -> str:
    return f"schedtest_{name.replace('-', '_')}"


def value_of(config: pytest.Config, name: str) -> Any:
    """From the command line, or else the ini file."""
    given = config.getoption(key_of(name))
    return config.getini(key_of(name)) if given is None else given


def is_typed(config: pytest.Config) -> bool:
    """Whether schedtest was asked for on the command line itself, and not by `addopts`."""
    words = [str(word) for word in config.invocation_params.args]
    named = ("-p", "schedtest") in pairwise(words) or "-pschedtest" in words or "-p=schedtest" in words
    return named or any(word.startswith("--schedtest-") for word in words)
