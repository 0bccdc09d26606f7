"""The command line, which also takes the flags of kubernetes-sigs/descheduler."""

import argparse
import logging
from pathlib import Path

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.files.scalars import parse_duration

# These tune logs, traces, metrics and the health endpoint, so none of them changes which pods are evicted.
_WITHOUT_EFFECT = (
    "--cert-dir",
    "--disable-http2-serving",
    "--disable-metrics",
    "--enable-http2",
    "--http2-max-streams-per-connection",
    "--log-flush-frequency",
    "--log-json-info-buffer-size",
    "--log-json-split-stream",
    "--log-text-info-buffer-size",
    "--log-text-split-stream",
    "--logging-format",
    "--otel-collector-endpoint",
    "--otel-fallback-no-op-on-error",
    "--otel-sample-rate",
    "--otel-service-name",
    "--otel-trace-namespace",
    "--otel-transport-ca-cert",
    "--permit-address-sharing",
    "--permit-port-sharing",
    "--tls-cert-file",
    "--tls-cipher-suites",
    "--tls-curve-preferences",
    "--tls-min-version",
    "--tls-private-key-file",
    "--tls-sni-cert-key",
    "--vmodule",
)
_log = logging.getLogger(__name__)


def parse_options(argv: list[str]) -> argparse.Namespace:
    """Parses the descheduler's flags. Exits with status 2 if a flag is unknown or has a bad value."""
    parser = argparse.ArgumentParser(prog="schedtest descheduler", description="Run the bundled descheduler.")
    add = parser.add_argument
    add(
        "--config",
        "--policy-config-file",
        type=Path,
        metavar="FILE",
        help="a Descheduler (sched.test/v1) or a DeschedulerPolicy (descheduler/v1alpha2)",
    )
    add(
        "--kubeconfig",
        "--client-connection-kubeconfig",
        default="",
        metavar="FILE",
        help="default: KUBECONFIG, or the pod's service account",
    )
    _add_switch(parser, "--dry-run", "say what it would evict, and evict nothing")
    timing = parser.add_mutually_exclusive_group()
    timing.add_argument("--once", action="store_true", help="run one round and exit")
    timing.add_argument("--descheduling-interval", metavar="DURATION", help="run a round this often, like 5m")
    add("-v", "--v", type=int, default=0, metavar="LEVEL", help="from 4, say why each protected pod stays")
    add("--client-connection-qps", type=float, default=0, metavar="N", help="requests a second (default: 50)")
    add("--client-connection-burst", type=int, default=0, metavar="N", help="requests at once (default: 100)")
    add(
        "--secure-port",
        type=int,
        metavar="PORT",
        help="of /healthz (default: 10258 with a policy, else none)",
    )
    add("--bind-address", default="", metavar="ADDRESS", help="of /healthz (default: every address)")
    _add_switch(parser, "--leader-elect", "run rounds only while it holds a Lease")
    for name, default in (
        ("lease-duration", "137s"),
        ("renew-deadline", "107s"),
        ("retry-period", "26s"),
        ("resource-name", "descheduler"),
        ("resource-namespace", "kube-system"),
    ):
        add(f"--leader-elect-{name}", default=default, metavar="VALUE", help="default: %(default)s")
    add("--leader-elect-resource-lock", choices=["leases"], help=argparse.SUPPRESS)
    add("--feature-gates", type=_no_gates, help=argparse.SUPPRESS)
    for flag in _WITHOUT_EFFECT:
        add(flag, dest=flag, nargs="?", default=argparse.SUPPRESS, help=argparse.SUPPRESS)
    return parser.parse_args(argv)


def warn_of_unused(options: argparse.Namespace) -> None:
    for flag in _WITHOUT_EFFECT:
        if flag in options:
            _log.warning("%s has no effect on this descheduler", flag)


def duration_of(options: argparse.Namespace, flag: str) -> float:
    """Returns the value of a duration flag in seconds. Raises InputError if it is not a duration."""
    try:
        return parse_duration(getattr(options, flag.removeprefix("--").replace("-", "_")), limit=float("inf"))
    except ValueError as error:
        raise InputError(f"{flag}: {error}") from None


def _add_switch(parser: argparse.ArgumentParser, flag: str, description: str) -> None:
    """Adds a boolean flag that accepts both `--flag` and `--flag=false`, as Go programs do."""
    parser.add_argument(
        flag, type=_boolean, nargs="?", const=True, default=False, metavar="true|false", help=description
    )


def _boolean(text: str) -> bool:
    if text.lower() not in ("true", "t", "1", "false", "f", "0"):
        raise argparse.ArgumentTypeError(f"write true or false, not {text!r}")
    return text.lower() in ("true", "t", "1")


def _no_gates(text: str) -> str:
    for gate in filter(None, text.split(",")):
        name, _, value = gate.partition("=")
        if _boolean(value.strip()):
            raise argparse.ArgumentTypeError(f"the feature {name.strip()} is not supported; turn it off")
    return text
