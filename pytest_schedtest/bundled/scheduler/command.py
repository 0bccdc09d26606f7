"""The scheduler's command line and main function."""

import argparse
import logging
import sys
from contextlib import AsyncExitStack
from pathlib import Path

from pytest_schedtest.bundled.election import LeaderElector, LeaseConfig
from pytest_schedtest.bundled.events import EventRecorder
from pytest_schedtest.bundled.program import run_until_signalled, set_up_logging, tune_garbage_collector
from pytest_schedtest.bundled.scheduler.config import SchedulerConfig, read_config
from pytest_schedtest.bundled.scheduler.metrics import Metrics
from pytest_schedtest.bundled.scheduler.resolver import ResolvedProfile, resolve_profiles
from pytest_schedtest.bundled.scheduler.scheduler import Scheduler
from pytest_schedtest.bundled.serving import serve
from pytest_schedtest.bundled.tasks import BackgroundTasks
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.kubeconfig import KubeconfigError, load_endpoint
from pytest_schedtest.kube.limits import RateLimit

DEFAULT_PORT = 10251

_AGENT = "schedtest-scheduler"
_PARALLEL_CALLS = 64
_EVENT_WRITERS = 8
_log = logging.getLogger(__name__)


def main(argv: list[str]) -> int:
    """Returns the exit status: 0 after SIGTERM or SIGINT, and 2 for a bad option or file."""
    options = _parser().parse_args(argv)
    set_up_logging(verbose=options.verbose)
    try:
        config, document = read_config(options.config)
        profiles = resolve_profiles(config, document)
        endpoint = load_endpoint(options.kubeconfig or config.client_connection.kubeconfig)
        tune_garbage_collector()
        run_until_signalled(_run(options, config, profiles, endpoint))
    except (InputError, KubeconfigError) as error:
        sys.stderr.write(f"schedtest scheduler: {error}\n")
        return 2
    _log.info("stopped")
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="schedtest scheduler", description="Run the bundled scheduler.")
    add = parser.add_argument
    add("--config", type=Path, required=True, metavar="FILE", help="a KubeSchedulerConfiguration v1")
    add("--kubeconfig", default="", metavar="FILE", help="in place of the configuration's")
    add("--bind-address", default="127.0.0.1", metavar="IP", help="default: %(default)s")
    add("--port", type=int, help=f"for health and metrics; 0 for none (default: {DEFAULT_PORT})")
    add("--verbose", action="store_true", help="log every bind")
    return parser


async def _run(
    options: argparse.Namespace, config: SchedulerConfig, profiles: list[ResolvedProfile], endpoint: Endpoint
) -> None:
    connection, election, metrics = config.client_connection, config.leader_election, Metrics()
    scheduler: Scheduler | None = None

    def is_ready() -> bool:
        # A standby replica reports that it is ready. Otherwise a rolling update would never finish.
        return scheduler.synced if scheduler else election.leader_elect

    def connect() -> Client:
        qps, burst = connection.qps or 50, connection.burst or 100
        limit = RateLimit(per_second=qps, burst=burst, parallel=_PARALLEL_CALLS)
        client = Client(endpoint, agent=_AGENT, limit=limit)
        exits.push_async_callback(client.close)
        return client

    async def schedule() -> None:
        nonlocal scheduler
        scheduler = Scheduler(config, profiles, client, events, metrics)
        try:
            await scheduler.run()
        finally:
            scheduler = None

    async with AsyncExitStack() as exits:
        address, port = options.bind_address, DEFAULT_PORT if options.port is None else options.port
        try:
            if port:
                await exits.enter_async_context(serve(address, port, metrics.registry, is_ready))
        except (OSError, OverflowError) as error:
            problem = f"can't serve health and metrics on {address}:{port} ({error}); choose another --port"
            if options.port is not None:
                raise InputError(problem) from None
            _log.warning("%s", problem)
        # Events and the Lease each have their own client, so that they don't share a rate limit with binds.
        client, events, tasks = connect(), EventRecorder(connect()), BackgroundTasks()
        exits.push_async_callback(tasks.close)
        for _ in range(_EVENT_WRITERS):
            tasks.spawn(events.run(), "events")
        if election.leader_elect:
            key = election.resource_namespace, election.resource_name
            lease = LeaseConfig(key, election.lease_duration, election.renew_deadline, election.retry_period)
            await LeaderElector(connect(), lease).run(schedule)
        else:
            await schedule()
