"""The scheduler's command line, and its life as a process."""

import argparse
import asyncio
import logging
import sys
from contextlib import AsyncExitStack
from pathlib import Path

from pytest_schedtest.bundled.election import Election, Terms
from pytest_schedtest.bundled.events import EventRecorder
from pytest_schedtest.bundled.program import set_up_logging, tune_collector, until_signalled
from pytest_schedtest.bundled.scheduler.config import Config, read_config
from pytest_schedtest.bundled.scheduler.layout import Layout, lay_out
from pytest_schedtest.bundled.scheduler.metrics import Metrics
from pytest_schedtest.bundled.scheduler.plugins import find_plugins
from pytest_schedtest.bundled.scheduler.scheduler import Scheduler
from pytest_schedtest.bundled.serving import serve
from pytest_schedtest.bundled.tasks import Tasks
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.kubeconfig import KubeconfigError, load_endpoint
from pytest_schedtest.kube.limits import RateLimit

DEFAULT_PORT = 10251

_AGENT = "schedtest-scheduler"
_PARALLEL_CALLS = 64
_EVENT_WRITERS = 2
_log = logging.getLogger(__name__)


def main(argv: list[str]) -> int:
    """0 after SIGTERM or SIGINT, and 2 for a mistake in what it was given."""
    options = _parser().parse_args(argv)
    set_up_logging(verbose=options.verbose)
    try:
        config, document = read_config(options.config)
        layouts = lay_out(config, document, find_plugins())
        endpoint = load_endpoint(options.kubeconfig or config.client_connection.kubeconfig)
        tune_collector()
        asyncio.run(_Process(options, config, layouts, endpoint).run())
    except (InputError, KubeconfigError) as error:
        sys.stderr.write(f"schedtest scheduler: {error}\n")
        return 2
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="schedtest scheduler", description="Run the bundled scheduler.")
    parser.add_argument(
        "--config", type=Path, required=True, metavar="FILE", help="a KubeSchedulerConfiguration v1"
    )
    parser.add_argument("--kubeconfig", default="", metavar="FILE", help="in place of the configuration's")
    parser.add_argument("--bind-address", default="127.0.0.1", metavar="IP", help="default: %(default)s")
    parser.add_argument(
        "--port", type=int, help=f"for health and metrics; 0 for none (default: {DEFAULT_PORT})"
    )
    parser.add_argument("--verbose", action="store_true", help="log every bind")
    return parser


class _Process:
    def __init__(
        self, options: argparse.Namespace, config: Config, layouts: list[Layout], endpoint: Endpoint
    ) -> None:
        self._options = options
        self._config = config
        self._layouts = layouts
        self._endpoint = endpoint
        self._metrics = Metrics()
        self._scheduler: Scheduler | None = None
        self._exits = AsyncExitStack()

    async def run(self) -> None:
        async with self._exits:
            await until_signalled(self._work())
        _log.info("stopped")

    async def _work(self) -> None:
        await self._serve()
        # Events and the Lease have clients of their own, so that neither waits behind the other or a bind.
        client, events = self._client(), EventRecorder(self._client())
        tasks = Tasks()
        self._exits.push_async_callback(tasks.close)
        for _ in range(_EVENT_WRITERS):
            tasks.spawn(events.run(), "events")

        async def schedule() -> None:
            self._scheduler = Scheduler(self._config, self._layouts, client, events, self._metrics)
            try:
                await self._scheduler.run()
            finally:
                self._scheduler = None

        rules = self._config.leader_election
        if rules.leader_elect:
            terms = Terms(rules.lease_duration, rules.renew_deadline, rules.retry_period)
            await Election(self._client(), (rules.resource_namespace, rules.resource_name), terms).lead(
                schedule
            )
        else:
            await schedule()

    def _client(self) -> Client:
        given = self._config.client_connection
        limit = RateLimit(per_second=given.qps or 50, burst=given.burst or 100, parallel=_PARALLEL_CALLS)
        client = Client(self._endpoint, agent=_AGENT, limit=limit)
        self._exits.push_async_callback(client.close)
        return client

    async def _serve(self) -> None:
        address, asked = self._options.bind_address, self._options.port
        port = DEFAULT_PORT if asked is None else asked
        try:
            if port:
                await self._exits.enter_async_context(
                    serve(address, port, self._metrics.registry, self._is_ready)
                )
        except (OSError, OverflowError) as error:
            problem = f"can't serve health and metrics on {address}:{port} ({error}); choose another --port"
            if asked is not None:
                raise InputError(problem) from None
            _log.warning("%s", problem)

    def _is_ready(self) -> bool:
        """A standby is ready, or a rolling update would wait for it for ever."""
        return self._scheduler.synced if self._scheduler else self._config.leader_election.leader_elect
