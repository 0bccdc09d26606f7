"""The options shared by the commands that start or use a cluster."""

import argparse
import os
from contextlib import suppress
from pathlib import Path

from pytest_schedtest.cli.console import Parser
from pytest_schedtest.cluster.api_settings import ApiSettings, parse_switches
from pytest_schedtest.cluster.choice import Choice
from pytest_schedtest.cluster.envtest import assets_folder
from pytest_schedtest.cluster.fields import check_feature_gates, check_runtime_config
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.kube.versions import Version, format_version, parse_version

_MAX_SCALE = 1000


def add_local_options(parser: Parser) -> None:
    parser.add_option("k8s", metavar="VERSION", help="the Kubernetes release, like 1.32 or 1.32.2")
    parser.add_option("bin-dir", metavar="DIR", help="use these binaries, and download nothing")
    parser.add_option("timeout-scale", metavar="X", help="stretch deadlines, for a slow machine")


def add_api_options(parser: Parser) -> None:
    parser.add_option("feature-gates", metavar="NAME=BOOL,...", help="the API server's feature gates")
    parser.add_option(
        "runtime-config", metavar="GROUP/VERSION=BOOL,...", help="API versions to turn on or off"
    )


def api_settings_of(options: argparse.Namespace) -> ApiSettings:
    try:
        gates = check_feature_gates(parse_switches(options.feature_gates or ""))
        return ApiSettings(gates, check_runtime_config(parse_switches(options.runtime_config or "")))
    except ValueError as error:
        raise InputError(f"--feature-gates or --runtime-config: {error}") from None


def local_choice(options: argparse.Namespace) -> Choice:
    release = format_version(parse_release(options.k8s)) if options.k8s else None
    try:
        scale = positive_number(options.timeout_scale or "1", _MAX_SCALE)
    except argparse.ArgumentTypeError as error:
        raise InputError(f"--timeout-scale: {error}") from None
    return Choice(release=release, bin_dir=path_of(options.bin_dir), assets=assets_folder(), scale=scale)


def as_pytest_options(options: argparse.Namespace, *names: str) -> list[str]:
    """Returns the named options that were given, as pytest's `--schedtest-NAME=VALUE` arguments."""
    given = {name.replace("_", "-"): getattr(options, name) for name in names}
    return [f"--schedtest-{name}={value}" for name, value in given.items() if value]


def parse_release(text: str) -> Version:
    try:
        return parse_version(text)
    except ValueError as error:
        raise InputError(f"--k8s: {error}") from None


def positive_number(text: str, limit: int) -> float:
    with suppress(ValueError):
        if 0 < float(text) <= limit:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} won't do; give a number above 0 and up to {limit}")


def path_of(text: str | None) -> Path | None:
    return Path(os.path.expanduser(text)).absolute() if text else None  # noqa: PTH111 - never raises
