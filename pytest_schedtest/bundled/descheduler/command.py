"""The descheduler's life as a process."""

import argparse
import asyncio
import logging
import sys
import time
from contextlib import AsyncExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

from pytest_schedtest.bundled.descheduler.options import duration_of, parse_options, warn_of_unused
from pytest_schedtest.bundled.descheduler.settings import Lease, Settings, Triggers
from pytest_schedtest.bundled.program import set_up_logging, tune_collector, until_signalled
from pytest_schedtest.files.errors import InputError, printable
from pytest_schedtest.kube.errors import KubeError

if TYPE_CHECKING:
    from pytest_schedtest.kube.endpoint import Endpoint

_AGENT = "schedtest-descheduler"
_VERBOSE_FROM = 4
_log = logging.getLogger(__name__)


def main(argv: list[str]) -> int:
    """2 for a mistake in what it was given, 1 if it could not do its work, and otherwise 0."""
    options = parse_options(argv)
    set_up_logging(verbose=options.v >= _VERBOSE_FROM)
    tune_collector()
    try:
        settings = settings_from(options)
        endpoint = _endpoint(options.kubeconfig)
        warn_of_unused(options)
        return asyncio.run(until_signalled(_work(endpoint, settings, options))) or 0
    except (InputError, KubeError) as error:
        sys.stderr.write(f"schedtest descheduler: {printable(str(error))}\n")
        return 2 if isinstance(error, InputError) else 1


def settings_from(options: argparse.Namespace) -> Settings:
    """Reads the file, and applies the flags on top of it. Raises InputError."""
    # The slow imports come late, so that --help and a mistake in the file are answered at once.
    from pytest_schedtest.bundled.descheduler.config import read_settings  # noqa: PLC0415

    settings = read_settings(options.config)
    triggers = Triggers() if options.once else settings.triggers
    if options.descheduling_interval is not None:
        triggers = replace(triggers, interval=duration_of(options, "--descheduling-interval"))
    once = options.once or not (triggers or settings.window)
    dry_run = settings.dry_run or options.dry_run
    if options.leader_elect and once:
        raise InputError("--leader-elect needs repeated rounds; give --descheduling-interval, or remove it")
    # A dry run must not keep the Lease from a copy that evicts.
    lease = _lease(options) if options.leader_elect and not dry_run else None
    return replace(settings, triggers=triggers, once=once, dry_run=dry_run, lease=lease)


def _lease(options: argparse.Namespace) -> Lease:
    flags = [f"--leader-elect-{name}" for name in ("lease-duration", "renew-deadline", "retry-period")]
    duration, deadline, period = (duration_of(options, flag) for flag in flags)
    if not duration > deadline > period > 0:
        raise InputError(f"each of {', '.join(flags)} must be longer than the next, and the last above 0")
    key = options.leader_elect_resource_namespace, options.leader_elect_resource_name
    return Lease(key=key, duration=duration, renew_deadline=deadline, retry_period=period)


def _endpoint(kubeconfig: str) -> "Endpoint":
    from pytest_schedtest.kube.kubeconfig import KubeconfigError, load_endpoint  # noqa: PLC0415

    try:
        return load_endpoint(kubeconfig)
    except KubeconfigError as error:
        raise InputError(str(error)) from None


async def _work(endpoint: "Endpoint", settings: Settings, options: argparse.Namespace) -> int:
    from pytest_schedtest.bundled.descheduler.rounds import Round  # noqa: PLC0415
    from pytest_schedtest.bundled.descheduler.service import Service  # noqa: PLC0415
    from pytest_schedtest.bundled.election import Election, Terms  # noqa: PLC0415
    from pytest_schedtest.kube.client import Client  # noqa: PLC0415
    from pytest_schedtest.kube.limits import RateLimit  # noqa: PLC0415

    async with AsyncExitStack() as exits:

        def connect() -> Client:
            qps, burst = options.client_connection_qps or 50, options.client_connection_burst or 100
            made = Client(endpoint, agent=_AGENT, limit=RateLimit(per_second=qps, burst=burst))
            exits.push_async_callback(made.close)
            return made

        await _serve_health(settings, options, exits)
        client = connect()
        if lease := settings.lease:
            # The Lease has a client of its own, so that a renewal does not wait behind evictions.
            terms = Terms(lease.duration, lease.renew_deadline, lease.retry_period)
            await Election(connect(), lease.key, terms).lead(lambda: Service(client, settings).run())
        elif not settings.once:
            await Service(client, settings).run()
        elif settings.window and not settings.window.is_open(time.time()):
            _log.info("outside the window, so nothing is evicted")
        else:
            only = Round(client, settings)
            await only.run()
            return int(only.has_only_failed)
    return 0


async def _serve_health(settings: Settings, options: argparse.Namespace, exits: AsyncExitStack) -> None:
    """A port that can't be opened is an error only if the user chose it."""
    port = settings.health_port if options.secure_port is None else options.secure_port
    if not port:
        return
    from pytest_schedtest.bundled.descheduler.health import serve_health  # noqa: PLC0415

    try:
        await exits.enter_async_context(serve_health(options.bind_address, port))
    except (OSError, OverflowError) as error:
        problem = f"can't serve /healthz on port {port} ({error}); choose another --secure-port, or 0"
        if options.secure_port is not None:
            raise InputError(problem) from None
        _log.warning("%s", problem)
    else:
        _log.info("serving /healthz over HTTPS on port %d", port)
