"""The operator's command line and main function."""

import argparse
import asyncio
import logging
import os
import re
import sys

from pytest_schedtest.bundled.election import LeaderElector, LeaseConfig
from pytest_schedtest.bundled.operator.controller import Controller
from pytest_schedtest.bundled.operator.resource import MANAGER
from pytest_schedtest.bundled.program import set_up_logging, until_signalled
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
    except KubeconfigError as error:
        sys.stderr.write(f"schedtest operator: {error}\n")
        return 2
    asyncio.run(until_signalled(_operate(endpoint, options.lease)))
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
    return parser


def _lease(text: str) -> LeaseConfig:
    if not (found := re.fullmatch(r"([-a-z0-9]+)/([-.a-z0-9]+)", text)):
        raise argparse.ArgumentTypeError(f"{text!r} names no Lease; write it like kube-system/{MANAGER}")
    return LeaseConfig((found[1], found[2]), duration=15, renew_deadline=10, retry_period=2)


async def _operate(endpoint: Endpoint, lease: LeaseConfig | None) -> None:
    client = Client(endpoint, agent=MANAGER, limit=RateLimit(per_second=100, burst=200))

    async def control() -> None:
        _log.info("operating")
        await Controller(client, os.environ.get(RELATED_IMAGE, "").strip()).run()

    if lease:
        _log.info("standing for the Lease %s/%s", *lease.key)
    try:
        await (LeaderElector(client, lease).run(control) if lease else control())
    finally:
        await client.close()
