"""Pauses after a failure, so that the user can look at the cluster. This is `--schedtest-keep`."""

import os
import shlex
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import pytest

from pytest_schedtest.files.errors import printable
from pytest_schedtest.harness.runner.scenario_runner import ScenarioRunner


def pause(config: pytest.Config, runner: ScenarioRunner, finding: str) -> None:
    """Prints a failure and how to inspect the cluster, then waits for Enter, or for Ctrl-C if no stdin."""
    kubeconfig = shlex.quote(str(runner.cluster.backend.kubeconfig))
    with _uncaptured(config):
        has_input = _has_input()
        lines = [
            f"\n\n{finding}\n",
            "schedtest: paused, with the cluster and the components as they are. To look:",
            f"  export KUBECONFIG={kubeconfig}",
            f"  kubectl --namespace={runner.state.namespaces.own} get pods,nodes",
            *(
                f"  tail -f {shlex.quote(str(one.log.path))}  # {name}"
                for name, one in runner.installed.components.items()
            ),
            "Press Enter to go on, or Ctrl-C to stop." if has_input else "Press Ctrl-C to stop.",
        ]
        sys.stdout.write(printable("\n".join(lines)) + "\n")
        sys.stdout.flush()
        if has_input:
            _read_line()
        else:
            threading.Event().wait()


def _has_input() -> bool:
    try:
        return not os.path.samestat(os.fstat(0), os.stat(os.devnull))  # noqa: PTH116
    except OSError:
        return False


def _read_line() -> None:
    with suppress(OSError):
        while os.read(0, 1) not in (b"", b"\n"):
            pass


@contextmanager
def _uncaptured(config: pytest.Config) -> Iterator[None]:
    capture = config.pluginmanager.get_plugin("capturemanager")
    if capture:
        capture.suspend(in_=True)
    try:
        yield
    finally:
        if capture:
            capture.resume()
