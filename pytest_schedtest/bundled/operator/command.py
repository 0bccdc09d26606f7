"""The operator's command line and main function."""

import argparse
import logging
import os
import re
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack

from pytest_schedtest.bundled.election import LeaderElector, LeaseConfig
from pytest_schedtest.bundled.operator.controller import Controller
from pytest_schedtest.bundled.operator.resource import MANAGER
from pytest_schedtest.bundled.program import run_until_signalled, set_up_logging
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.kubeconfig import KubeconfigError, load_endpoint
from pytest_schedtest.kube.limits import RateLimit

RELATED_IMAGE = "RELATED_IMAGE_KUBE_SCHEDULER"

_log = logging.getLogger(__name__)


def main(argv: list[str]) -> int:
    """Returns the exit status: 0 after SIGTERM or SIGINT, and 2 for a bad option or kubeconfig."""
    options = _parser().parse_args(argv)
    set_up_logging(verbose=False)
    try:
        endpoint = load_endpoint(options.kubeconfig)
        run_until_signalled(_operate(endpoint, options))
    except (InputError, KubeconfigError) as error:
        sys.stderr.write(f"schedtest operator: {error}\n")
        return 2
    _log.info("stopped")
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="schedtest operator",
        description="Deploy a scheduler for each SecondaryScheduler resource.",
        epilog=f"${RELATED_IMAGE} names the image for a resource that names none.",
    )
    add = parser.add_argument
    add("--kubeconfig", default="", metavar="FILE", help="default: $KUBECONFIG, or the pod's account")
    add("--lease", type=_lease, metavar="NAMESPACE/NAME", help="elect a leader, to run several")
    add("--bind-address", default="127.0.0.1", metavar="IP", help="default: %(default)s")
    add("--port", type=int, default=0, help="for health probes (default: none)")
    return parser


def _lease(text: str) -> LeaseConfig:
    if not (found := re.fullmatch(r"([-a-z0-9]+)/([-.a-z0-9]+)", text)):
        raise argparse.ArgumentTypeError(f"{text!r} names no Lease; write it like kube-system/{MANAGER}")
    return LeaseConfig((found[1], found[2]), duration=15, renew_deadline=10, retry_period=2)


async def _operate(endpoint: Endpoint, options: argparse.Namespace) -> None:
    client = Client(endpoint, agent=MANAGER, limit=RateLimit(per_second=100, burst=200))
    controller: Controller | None = None

    def is_ready() -> bool:
        # A standby replica reports that it is ready. Otherwise a rolling update would never finish.
        return controller.is_synced if controller else bool(options.lease)

    async def control() -> None:
        nonlocal controller
        _log.info("operating")
        controller = Controller(client, os.environ.get(RELATED_IMAGE, "").strip())
        try:
            await controller.run()
        finally:
            controller = None

    async with AsyncExitStack() as exits:
        exits.push_async_callback(client.close)
        if options.port:
            await _serve_health(options.bind_address, options.port, is_ready, exits)
        if options.lease:
            _log.info("standing for the Lease %s/%s", *options.lease.key)
        await (LeaderElector(client, options.lease).run(control) if options.lease else control())


async def _serve_health(address: str, port: int, is_ready: Callable[[], bool], exits: AsyncExitStack) -> None:
    # The server and the metrics library are slow to load, and only a pod needs them.
    from prometheus_client import CollectorRegistry  # noqa: PLC0415

    from pytest_schedtest.bundled.serving import serve  # noqa: PLC0415

    try:
        await exits.enter_async_context(serve(address, port, CollectorRegistry(), is_ready))
    except (OSError, OverflowError) as error:
        raise InputError(f"can't serve health on {address}:{port} ({error}); choose another --port") from None
