"""The options of a command that starts a cluster."""

import argparse
import math
import os
from pathlib import Path

from pytest_schedtest.cli.console import Parser
from pytest_schedtest.cluster.choice import Choice
from pytest_schedtest.cluster.envtest import assets_folder
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.kube.versions import format_version, parse_version

_MAX_SCALE = 1000


def add_local_options(parser: Parser) -> None:
    parser.add_option("k8s", metavar="VERSION", help="the Kubernetes release, like 1.32 or 1.32.2")
    parser.add_option("bin-dir", metavar="DIR", help="use these binaries, and download nothing")
    parser.add_option("timeout-scale", metavar="X", help="stretch deadlines, for a slow machine")


def local_choice(options: argparse.Namespace) -> Choice:
    try:
        release = format_version(parse_version(options.k8s)) if options.k8s else None
    except ValueError as error:
        raise InputError(f"--k8s: {error}") from None
    scale = _scale(options.timeout_scale or "1")
    return Choice(release=release, bin_dir=path_of(options.bin_dir), assets=assets_folder(), scale=scale)


def path_of(text: str | None) -> Path | None:
    return Path(os.path.expanduser(text)).absolute() if text else None  # noqa: PTH111 - never raises


def _scale(text: str) -> float:
    try:
        scale = float(text)
    except ValueError:
        scale = math.nan
    if not 0 < scale <= _MAX_SCALE:
        raise InputError(f"--timeout-scale: {text!r} won't do; give a number above 0 and up to {_MAX_SCALE}")
    return scale
