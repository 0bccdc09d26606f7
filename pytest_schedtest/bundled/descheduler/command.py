"""The descheduler's main function."""

import argparse
import logging
import sys
import time
from contextlib import AsyncExitStack
from dataclasses import replace

from pytest_schedtest.bundled.descheduler.config.loading import read_settings
from pytest_schedtest.bundled.descheduler.config.settings import NO_TRIGGERS, DeschedulerSettings
from pytest_schedtest.bundled.descheduler.loop import RoundLoop
from pytest_schedtest.bundled.descheduler.options import duration_of, parse_options, warn_of_unused
from pytest_schedtest.bundled.descheduler.rounds import COMPONENT, Round
from pytest_schedtest.bundled.election import LeaderElector, LeaseConfig
from pytest_schedtest.bundled.events import EventRecorder
from pytest_schedtest.bundled.program import run_until_signalled, set_up_logging, tune_garbage_collector
from pytest_schedtest.bundled.tasks import BackgroundTasks
from pytest_schedtest.files.errors import InputError, printable
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.kubeconfig import KubeconfigError, load_endpoint
from pytest_schedtest.kube.limits import RateLimit

_FLUSH_SECONDS = 5.0
_VERBOSE_FROM = 4
_log = logging.getLogger(__name__)


def main(argv: list[str]) -> int:
    """Returns the exit status: 2 for a bad option or file, 1 if the work failed, and otherwise 0."""
    options = parse_options(argv)
    set_up_logging(verbose=options.v >= _VERBOSE_FROM)
    tune_garbage_collector()
    try:
        settings = settings_from(options)
        endpoint = _endpoint(options.kubeconfig)
        warn_of_unused(options)
        return run_until_signalled(_run(endpoint, settings, options)) or 0
    except (InputError, KubeError) as error:
        sys.stderr.write(f"schedtest descheduler: {printable(str(error))}\n")
        return 2 if isinstance(error, InputError) else 1


def settings_from(options: argparse.Namespace) -> DeschedulerSettings:
    """Returns the configuration file's settings, with the flags applied on top. Raises InputError."""
    settings = read_settings(options.config)
    triggers = NO_TRIGGERS if options.once else settings.triggers
    if options.descheduling_interval is not None:
        triggers = triggers.model_copy(update={"interval": duration_of(options, "--descheduling-interval")})
    once = options.once or not (triggers.is_enabled or settings.window)
    dry_run = settings.dry_run or options.dry_run
    if options.leader_elect and once:
        raise InputError("--leader-elect needs repeated rounds; give --descheduling-interval, or remove it")
    # A dry run must not keep the Lease from a replica that evicts.
    lease = _lease(options) if options.leader_elect and not dry_run else None
    return replace(settings, triggers=triggers, once=once, dry_run=dry_run, lease=lease)


def _lease(options: argparse.Namespace) -> LeaseConfig:
    flags = [f"--leader-elect-{name}" for name in ("lease-duration", "renew-deadline", "retry-period")]
    duration, deadline, period = (duration_of(options, flag) for flag in flags)
    if not duration > deadline > period > 0:
        raise InputError(f"each of {', '.join(flags)} must be longer than the next, and the last above 0")
    key = options.leader_elect_resource_namespace, options.leader_elect_resource_name
    return LeaseConfig(key, duration, deadline, period)


def _endpoint(kubeconfig: str) -> Endpoint:
    try:
        return load_endpoint(kubeconfig)
    except KubeconfigError as error:
        raise InputError(str(error)) from None


async def _run(endpoint: Endpoint, settings: DeschedulerSettings, options: argparse.Namespace) -> int:
    def connect() -> Client:
        qps, burst = options.client_connection_qps or 50, options.client_connection_burst or 100
        client = Client(endpoint, agent=COMPONENT, limit=RateLimit(per_second=qps, burst=burst))
        exits.push_async_callback(client.close)
        return client

    async with AsyncExitStack() as exits:
        if port := settings.health_port if options.secure_port is None else options.secure_port:
            await _serve_health(port, options, exits)
        # Events and the Lease each have their own client, so that they don't share evictions' rate limit.
        client, events, tasks = connect(), EventRecorder(connect()), BackgroundTasks()
        exits.push_async_callback(tasks.close)
        exits.push_async_callback(events.flush, _FLUSH_SECONDS)
        tasks.spawn(events.run(), "events")
        if settings.lease:
            elector = LeaderElector(connect(), settings.lease)
            await elector.run(lambda: RoundLoop(client, settings, events).run())
        elif not settings.once:
            await RoundLoop(client, settings, events).run()
        elif settings.window and not settings.window.is_open(time.time()):
            _log.info("outside the window, so nothing is evicted")
        else:
            single = Round(client, settings, events)
            await single.run()
            return 1 if single.has_only_failed else 0
    return 0


async def _serve_health(port: int, options: argparse.Namespace, exits: AsyncExitStack) -> None:
    """Serves /healthz. If the port can't be opened, that is an error only if the user chose the port."""
    # This module imports TLS and metrics libraries, which are slow to load and which most runs don't need.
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
