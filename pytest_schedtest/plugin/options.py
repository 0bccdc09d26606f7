"""The command-line options, each of which is also an ini key."""

from itertools import pairwise
from typing import Any, Literal

import pytest

_Kind = Literal["string", "linelist", "bool", "int", "float"]

OPTIONS: dict[str, tuple[_Kind, str, str]] = {
    "target": ("linelist", "NAME|FILE", "what is tested; repeat it for several targets (default: bundled)"),
    "suite": ("linelist", "NAME", "a built-in suite to run; repeatable (default: all)"),
    "cluster": ("string", "local|kind|existing", "where to run (default: local)"),
    "k8s": ("string", "VERSION", "the Kubernetes release, like 1.32 or 1.32.2"),
    "feature-gates": ("linelist", "NAME=true|false,...", "the API server's feature gates"),
    "runtime-config": ("linelist", "GROUP/VERSION=true|false,...", "the API versions to turn on or off"),
    "bin-dir": ("string", "DIR", "use these binaries and download nothing"),
    "kind-image": ("string", "IMAGE", "kind's node image (default: that of --schedtest-k8s)"),
    "kind-config": ("string", "FILE", "a kind configuration to merge in"),
    "kubeconfig": ("string", "FILE", "the existing cluster; the ambient kubeconfig is never used"),
    "report": ("string", "DIR", "write report.json, report.md, report.html and each failure's evidence"),
    "require": ("linelist", "A,B", "fail the run if a target lacks these features"),
    "strict": ("bool", "", "a failed `should` fails the run"),
    "timeout-scale": ("float", "X", "stretch deadlines, for a slow machine (default: 1)"),
    "repeat": ("int", "N", "run each scenario N times (default: 1)"),
    "fresh": ("bool", "", "start new component processes for every scenario"),
    "keep": ("bool", "", "on a failure, pause with the cluster up and print its kubeconfig"),
}


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("schedtest", "judging Kubernetes schedulers")
    for name, (kind, metavar, text) in OPTIONS.items():
        if kind == "bool":
            group.addoption(f"--schedtest-{name}", action="store_true", default=None, help=text)
        else:
            action = "append" if kind == "linelist" else "store"
            group.addoption(f"--schedtest-{name}", action=action, metavar=metavar, help=text)
        parser.addini(ini_key(name), text, type=kind, default=None)


def ini_key(name: str) -> str:
    return f"schedtest_{name.replace('-', '_')}"


def value_of(config: pytest.Config, name: str) -> Any:
    """Returns an option's value from the command line, or else from the ini file, or else None."""
    given = config.getoption(ini_key(name))
    try:
        return config.getini(ini_key(name)) if given is None else given
    except (TypeError, ValueError, pytest.UsageError) as error:
        raise pytest.UsageError(f"{ini_key(name)} in {config.inipath or 'the settings'}: {error}") from None


def is_typed(config: pytest.Config, name: str = "") -> bool:
    """Whether schedtest, or one option, was asked for on the command line itself, and not by `addopts`."""
    words = [str(word) for word in config.invocation_params.args]
    named = ("-p", "schedtest") in pairwise(words) or "-pschedtest" in words or "-p=schedtest" in words
    return (named and not name) or any(word.startswith(f"--schedtest-{name}") for word in words)


def is_only_looking(config: pytest.Config) -> bool:
    """Whether pytest will run no test, as with --collect-only or --help."""
    names = ("collectonly", "setupplan", "showfixtures", "show_fixtures_per_test", "help", "markers")
    return any(config.getoption(name, default=False) for name in names)
