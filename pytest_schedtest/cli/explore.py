"""`schedtest explore`: searches a scheduler for bugs that no scenario is about."""

import argparse
import asyncio
import os
import secrets
import shlex
import signal
import time
from functools import partial
from pathlib import Path

from pytest_schedtest.cli.cluster_options import (
    add_local_options,
    as_pytest_options,
    local_choice,
    positive_number,
)
from pytest_schedtest.cli.console import ERROR, INTERRUPTED, Parser, complain, counted, say
from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.cluster.choice import prepare_cluster
from pytest_schedtest.explore.case import GeneratedCase
from pytest_schedtest.explore.case_runner import CaseRunner
from pytest_schedtest.explore.search import ConfirmedBug, Search
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.harness.model.errors import RUN_ERRORS
from pytest_schedtest.harness.session.harness_session import HarnessSession
from pytest_schedtest.scenario.checks import check_target
from pytest_schedtest.target.loading import load_target
from pytest_schedtest.target.model import Target

FOUND = 1

_DESCRIPTION = """\
Make up small clusters in which a pod must wait, change one thing, and see whether the pod is placed.
Each confirmed bug is shrunk, and written as a scenario that this target fails."""
_EPILOG = """\
exit status: 0 nothing found; 1 something found; 2 interrupted before that; 3 the cluster or the target
broke; 4 a bad option or target file"""
_MAX_MINUTES = 7 * 24 * 60
_MAX_LANES = 16
_PROGRESS_EVERY = 15


def main(argv: list[str]) -> int:
    options = _parse(argv)
    choice = local_choice(options)
    target = load_target(options.target, Path.cwd())
    check_target(target)
    if not target.has_scheduler:
        raise InputError(f"the target {target.name} has no scheduler; name one that has")
    out = _make_folder(options.out)
    try:
        make_cluster = prepare_cluster(choice, Path.cwd())
    except ClusterError as error:
        complain(f"schedtest explore: {error}")
        return ERROR
    say(f"Exploring {target.name} for {options.minutes:g} min with --seed={options.seed}.")
    runners = [
        CaseRunner(HarnessSession(make_cluster, scale=choice.scale), target) for _ in range(options.lanes)
    ]
    return asyncio.run(_ExploreCommand(options, target, out).run(runners))


class _ExploreCommand:
    """Runs the search, handles Ctrl-C, and prints the progress and the summary."""

    def __init__(self, options: argparse.Namespace, target: Target, out: Path) -> None:
        self._options, self._out = options, out
        self._search = Search(target, options.seed, out)
        self._search.on_finding, self._search.on_progress = self._print_finding, self._print_progress
        if options.verbose:
            self._search.on_round = _list_cases
        self._began = self._last_printed = time.monotonic()

    async def run(self, runners: list[CaseRunner]) -> int:
        task = asyncio.create_task(self._search.run(runners, self._options.minutes * 60))
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        status = 0
        try:
            await task
        except asyncio.CancelledError:
            complain("schedtest explore: interrupted")
            status = INTERRUPTED
        except RUN_ERRORS as error:
            complain(f"schedtest explore: {error}")
            status = ERROR
        finally:
            await asyncio.gather(*(runner.session.close() for runner in runners))
        if not status and not self._search.progress.cases:
            complain("schedtest explore: no case was judged; give it more --minutes")
            status = ERROR
        self._print_summary()
        return FOUND if self._search.progress.findings else status

    def _print_finding(self, finding: ConfirmedBug) -> None:
        say(f"{self._clock()}  FOUND {finding.path}", f"       {finding.title}", f"       But {finding.why}.")
        if self._options.exitfirst:
            self._search.stop()

    def _print_progress(self) -> None:
        if time.monotonic() - self._last_printed > _PROGRESS_EVERY:
            self._last_printed = time.monotonic()
            say(f"{self._clock()}  {self._coverage()}; {len(self._search.progress.findings)} found")

    def _clock(self) -> str:
        return "{:02}:{:02}".format(*divmod(int(time.monotonic() - self._began), 60))

    def _coverage(self) -> str:
        progress, planner = self._search.progress, self._search.planner
        return (
            f"{counted(progress.cases, 'case')} in {counted(progress.rounds, 'round')}, covering "
            f"{len(progress.pairs)} of {len(planner.pairs)} pairs of rule and change, "
            f"and {len(progress.faults)} of {len(planner.faults)} faults"
        )

    def _print_summary(self) -> None:
        progress = self._search.progress
        say("", f"{self._clock()}  {self._coverage()}.")
        for rule in sorted({rule for rule, _ in progress.pairs}):
            say(f"  {rule}: {', '.join(sorted(kind for other, kind in progress.pairs if other == rule))}")
        if progress.faults:
            say(f"  faults: {', '.join(sorted(progress.faults))}")
        if dismissed := progress.dismissed:
            say(f"Of the candidate bugs, {dismissed} did not recur, or had more than one legal answer.")
        if unexamined := self._search.unexamined:
            say(f"Of the candidate bugs, {unexamined} had not been investigated yet.")
        if progress.errors:
            say(f"{counted(len(progress.errors), 'round')} broke off, first with: {progress.errors[0]}")
        if not progress.findings:
            say("Nothing was found.")
            return
        say("", f"{counted(len(progress.findings), 'finding')}:")
        say(*(f"  {finding.path}" for finding in progress.findings))
        words = as_pytest_options(self._options, "target", "k8s", "bin_dir")
        say("To see the evidence:", f"  {shlex.join(['pytest', str(self._out.absolute()), *words])}")


def _list_cases(number: int, cases: list[GeneratedCase]) -> None:
    kind = ", ".join(filter(None, (cases[0].change.kind, cases[0].fault)))
    say(f"round {number} ({kind}): {' '.join('+'.join(case.rules) for case in cases)}")


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = Parser("explore", _DESCRIPTION, _EPILOG)
    parser.add_option(
        "target", default="bundled", metavar="NAME|FILE", help="the scheduler (default: bundled)"
    )
    add = parser.add_argument
    minutes = partial(positive_number, limit=_MAX_MINUTES)
    add("--minutes", type=minutes, default=10, metavar="N", help="how long to search (default: 10)")
    add("--seed", type=int, default=secrets.randbelow(10**6), metavar="S", help="it decides the cases")
    add("--out", default="findings", metavar="DIR", help="where to write scenarios (default: findings)")
    add("--lanes", type=_lane_count, default=3, metavar="N", help="control planes side by side (default: 3)")
    add("-x", "--exitfirst", action="store_true", help="stop at the first finding")
    add("-v", "--verbose", action="store_true", help="name the cases of each round as it is planned")
    add_local_options(parser)
    return parser.parse_args(argv)


def _lane_count(text: str) -> int:
    if text not in map(str, range(1, _MAX_LANES + 1)):
        raise argparse.ArgumentTypeError(f"{text!r} won't do; give a whole number from 1 to {_MAX_LANES}")
    return int(text)


def _make_folder(name: str) -> Path:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - never raises
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"--out: can't make the folder {path} ({error.strerror}); name another") from None
    if not os.access(path, os.W_OK | os.X_OK):
        raise InputError(f"--out: can't write to {path}; name another")
    return path
