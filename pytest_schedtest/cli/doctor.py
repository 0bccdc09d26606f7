"""`schedtest doctor`: checks the machine, and starts a target once."""

import argparse
import asyncio
import shlex
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from pytest_schedtest.cli.cluster_options import (
    add_api_options,
    add_local_options,
    api_settings_of,
    as_pytest_options,
    local_choice,
    path_of,
)
from pytest_schedtest.cli.console import ERROR, Parser, counted, say
from pytest_schedtest.cli.machine_checks import Check, check_binaries, check_machine
from pytest_schedtest.cli.target_checks import check_target
from pytest_schedtest.cluster.api_settings import ApiSettings
from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.cluster.choice import Choice, prepare_cluster
from pytest_schedtest.cluster.envtest import choose_binaries
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.harness.session.harness_session import HarnessSession
from pytest_schedtest.scenario import checks
from pytest_schedtest.target.loading import load_target
from pytest_schedtest.target.model import Target

_DESCRIPTION = """\
Check this machine, start a control plane and the target, and have it bind a pod.
Then measure its timings, and try each feature with one small scenario.
Whatever does not work is shown with its log and a remedy."""
_EPILOG = """\
Each option may also be spelt as pytest's: --schedtest-k8s=1.32.

exit status: 0 ready, even with warnings; 3 a check failed; 4 a bad option or target file"""
_CLUSTER_OF_OPTION = {"kind_image": "kind", "kind_config": "kind", "kubeconfig": "existing"}


def main(argv: list[str]) -> int:
    options = _parse(argv)
    choice, settings = _choice(options), api_settings_of(options)
    sources = list(dict.fromkeys([*options.targets, *(options.target or ())])) or ["bundled"]
    targets = [load_target(source, Path.cwd(), bare=choice.cluster == "local") for source in sources]
    for target in targets:
        checks.check_target(target)
    states: Counter[str] = Counter()

    def show(check: Check) -> None:
        states[check.state] += 1
        first, *rest = check.text.split("\n")
        say(f"{check.state:<8} {check.subject:<16} {first}", *(f"    {line}".rstrip() for line in rest))

    for check in check_machine(choice.bin_dir):
        show(check)
    if not states["failed"]:
        _check_targets(choice, settings, targets, show)
    if failed := states["failed"]:
        say("", f"{counted(failed, 'check')} failed.")
        return ERROR
    words = [f"--schedtest-target={source}" for source in sources]
    words += as_pytest_options(
        options,
        "cluster",
        "k8s",
        "bin_dir",
        *_CLUSTER_OF_OPTION,
        "feature_gates",
        "runtime_config",
        "timeout_scale",
    )
    caveat = f", with {counted(states['warning'], 'warning')}" if states["warning"] else ""
    say("", f"Ready{caveat}. Next:", f"  pytest -p schedtest {shlex.join(words)}")
    return 0


def _check_targets(
    choice: Choice, settings: ApiSettings, targets: list[Target], show: Callable[[Check], None]
) -> None:
    try:
        if choice.cluster == "local":
            binaries = choose_binaries(choice.release, choice.bin_dir, choice.assets)
            show(check_binaries(binaries))
            choice = replace(choice, bin_dir=binaries.folder)
        session = HarnessSession(
            prepare_cluster(choice, Path.cwd()), scale=choice.scale, api_settings=settings
        )
    except ClusterError as error:
        show(Check("failed", "binaries", str(error)))
        return

    async def check_each() -> None:
        try:
            for target in targets:
                await check_target(session, target, show)
        finally:
            await session.close()

    asyncio.run(check_each())


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = Parser("doctor", _DESCRIPTION, _EPILOG, usage="%(prog)s [options] [TARGET ...]")
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="a name or a file (default: bundled)")
    add = parser.add_option
    add("target", action="append", metavar="NAME|FILE", help="the same as TARGET")
    add_local_options(parser)
    add_api_options(parser)
    add("cluster", choices=("local", "kind", "existing"), help="where to run (default: local)")
    add("kind-image", metavar="IMAGE", help="kind's node image")
    add("kind-config", metavar="FILE", help="a kind configuration to merge in")
    add("kubeconfig", metavar="FILE", help="the existing cluster; the ambient one is never used")
    return parser.parse_intermixed_args(argv)


def _choice(options: argparse.Namespace) -> Choice:
    cluster = options.cluster or "local"
    for name, kind in _CLUSTER_OF_OPTION.items():
        if getattr(options, name) and cluster != kind:
            raise InputError(f"--{name.replace('_', '-')} means nothing on {cluster}; add --cluster={kind}")
    if cluster == "existing" and not options.kubeconfig:
        raise InputError("--cluster=existing needs --kubeconfig=FILE; the ambient one is never used")
    return replace(
        local_choice(options),
        cluster=cluster,
        kind_image=options.kind_image or "",
        kind_config=path_of(options.kind_config),
        kubeconfig=path_of(options.kubeconfig),
    )
