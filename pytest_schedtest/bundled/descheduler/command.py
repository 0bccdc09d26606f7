"""The descheduler's command line, and its life as a process."""

import argparse
import asyncio
import logging
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_schedtest.bundled.descheduler.settings import Settings, Triggers
from pytest_schedtest.bundled.program import set_up_logging, tune_collector, until_signalled
from pytest_schedtest.files.errors import InputError, printable
from pytest_schedtest.kube.errors import KubeError

if TYPE_CHECKING:
    from pytest_schedtest.kube.endpoint import Endpoint

_AGENT = "schedtest-descheduler"
_log = logging.getLogger(__name__)


def main(argv: list[str]) -> int:
    """2 for a mistake in what it was given, 1 if it could not do its work, and otherwise 0."""
    options = _parser().parse_args(argv)
    set_up_logging(verbose=False)
    tune_collector()
    try:
        settings = _settings(options)
        endpoint = _endpoint(options.kubeconfig)
        return asyncio.run(until_signalled(_work(endpoint, settings))) or 0
    except (InputError, KubeError) as error:
        sys.stderr.write(f"schedtest descheduler: {printable(str(error))}\n")
        return 2 if isinstance(error, InputError) else 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="schedtest descheduler", description="Run the bundled descheduler.")
    parser.add_argument(
        "--config",
        "--policy-config-file",
        type=Path,
        metavar="FILE",
        help="a Descheduler (sched.test/v1) or a DeschedulerPolicy (descheduler/v1alpha2)",
    )
    parser.add_argument(
        "--kubeconfig",
        "--client-connection-kubeconfig",
        default="",
        metavar="FILE",
        help="default: KUBECONFIG, or the pod's service account",
    )
    parser.add_argument("--dry-run", action="store_true", help="say what it would evict, and evict nothing")
    timing = parser.add_mutually_exclusive_group()
    timing.add_argument("--once", action="store_true", help="run one round and exit")
    timing.add_argument("--descheduling-interval", metavar="DURATION", help="run a round this often, like 5m")
    return parser


def _settings(options: argparse.Namespace) -> Settings:
    # The slow imports come late, so that --help and a mistake in the file are answered at once.
    from pytest_schedtest.bundled.descheduler.config import read_settings  # noqa: PLC0415
    from pytest_schedtest.files.scalars import parse_duration  # noqa: PLC0415

    settings = read_settings(options.config)
    triggers = Triggers() if options.once else settings.triggers
    if options.descheduling_interval is not None:
        try:
            triggers = replace(triggers, interval=parse_duration(options.descheduling_interval))
        except ValueError as error:
            raise InputError(f"--descheduling-interval: {error}") from None
    once = options.once or not (triggers or settings.window)
    return replace(settings, triggers=triggers, once=once, dry_run=settings.dry_run or options.dry_run)


def _endpoint(kubeconfig: str) -> "Endpoint":
    from pytest_schedtest.kube.kubeconfig import KubeconfigError, load_endpoint  # noqa: PLC0415

    try:
        return load_endpoint(kubeconfig)
    except KubeconfigError as error:
        raise InputError(str(error)) from None


async def _work(endpoint: "Endpoint", settings: Settings) -> int:
    from pytest_schedtest.bundled.descheduler.rounds import Round  # noqa: PLC0415
    from pytest_schedtest.bundled.descheduler.service import Service  # noqa: PLC0415
    from pytest_schedtest.kube.client import Client  # noqa: PLC0415
    from pytest_schedtest.kube.limits import RateLimit  # noqa: PLC0415

    client = Client(endpoint, agent=_AGENT, limit=RateLimit(per_second=50, burst=100))
    try:
        if not settings.once:
            await Service(client, settings).run()
        elif settings.window and not settings.window.is_open(time.time()):
            _log.info("outside the window, so nothing is evicted")
        else:
            only = Round(client, settings)
            await only.run()
            return int(only.has_only_failed)
    finally:
        await client.close()
    return 0
