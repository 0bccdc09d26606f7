"""Checks the options, and loads the targets that they name."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pytest

from pytest_schedtest.cluster.api_settings import ApiSettings, parse_switches
from pytest_schedtest.cluster.envtest import assets_folder
from pytest_schedtest.cluster.fields import check_feature_gates, check_runtime_config
from pytest_schedtest.files.errors import InputError, suggest
from pytest_schedtest.files.shipped import target_names
from pytest_schedtest.kube.versions import format_version, parse_version
from pytest_schedtest.plugin.options import ini_key, value_of
from pytest_schedtest.report.folder import Folder
from pytest_schedtest.scenario.checks import check_target
from pytest_schedtest.target.features import check_feature
from pytest_schedtest.target.loading import load_target
from pytest_schedtest.target.model import Target

DEFAULT_TARGET = "bundled"
MAX_REPEAT = 10_000
MAX_SCALE = 1000

_CLUSTERS = ("local", "kind", "existing")
_BELONGS_TO = {"kind-image": "kind", "kind-config": "kind", "kubeconfig": "existing"}

T = TypeVar("T")


@dataclass(frozen=True)
class Settings:
    """The validated `--schedtest-*` options. `sources` has each target's value for `--schedtest-target`."""

    targets: dict[str, Target]
    sources: dict[str, str]
    cluster: str
    kind_image: str
    kind_config: Path | None
    kubeconfig: Path | None
    release: str | None
    api_settings: ApiSettings
    bin_dir: Path | None
    assets: Path | None
    required: list[str]
    strict: bool
    scale: float
    repeat: int
    fresh: bool
    keep: bool
    report: Path | None

    def unmet(self, target: str) -> list[str]:
        """Returns the features of `--schedtest-require` that a target lacks."""
        return [feature for feature in self.required if feature not in self.targets[target].offers()]

    def as_options(self, target: str) -> list[str]:
        """Returns the command-line options that repeat this run for one target."""
        values = {
            "target": self.sources[target],
            "cluster": self.cluster != "local" and self.cluster,
            "kind-image": self.kind_image,
            "kind-config": self.kind_config,
            "kubeconfig": self.kubeconfig,
            "k8s": self.release,
            **self.api_settings.flags(),
            "bin-dir": self.bin_dir,
            "timeout-scale": self.scale != 1 and f"{self.scale:g}",
            "repeat": self.repeat != 1 and self.repeat,
        }
        flags = [f"--schedtest-{name}" for name in ("strict", "fresh") if getattr(self, name)]
        return [f"--schedtest-{name}={value}" for name, value in values.items() if value] + flags


def read_settings(config: pytest.Config) -> Settings:
    """Validates the options and loads the targets. Raises InputError or UsageError for a bad option."""
    cluster = _parse(config, "cluster", _cluster, "local")
    _check_cluster(config, cluster)
    targets: dict[str, Target] = {}
    sources: dict[str, str] = {}
    for source in dict.fromkeys(value_of(config, "target") or [DEFAULT_TARGET]):
        folder = _folder(config, "target")
        target = load_target(source, folder, bare=cluster == "local")
        check_target(target)
        if target.name in targets:
            raise InputError(
                f"{sources[target.name]} and {source} both have the name {target.name!r}; change one"
            )
        targets[target.name] = target
        moved = source not in target_names() and folder != config.invocation_params.dir
        sources[target.name] = str(folder / os.path.expanduser(source)) if moved else source  # noqa: PTH111
    return Settings(
        targets=targets,
        sources=sources,
        cluster=cluster,
        kind_image=(cluster == "kind" and value_of(config, "kind-image")) or "",
        kind_config=_file(config, "kind-config") if cluster == "kind" else None,
        kubeconfig=_file(config, "kubeconfig") if cluster == "existing" else None,
        release=_parse(config, "k8s", _release, "") or None,
        api_settings=ApiSettings(
            _parse(config, "feature-gates", lambda text: check_feature_gates(parse_switches(text)), {}),
            _parse(config, "runtime-config", lambda text: check_runtime_config(parse_switches(text)), {}),
        ),
        bin_dir=_path(config, "bin-dir"),
        assets=assets_folder(),
        required=_parse(config, "require", _features, []),
        strict=bool(value_of(config, "strict")),
        scale=_parse(config, "timeout-scale", _scale, 1.0),
        repeat=_parse(config, "repeat", _repeat, 1),
        fresh=bool(value_of(config, "fresh")),
        keep=_keep(config),
        report=_report(config),
    )


def _parse(config: pytest.Config, name: str, parse: Callable[[str], T], default: T) -> T:
    value = value_of(config, name)
    if value in (None, "", []):
        return default
    try:
        return parse(",".join(value) if isinstance(value, list) else str(value))
    except ValueError as error:
        raise InputError(f"--schedtest-{name}: {error}") from None


def _folder(config: pytest.Config, name: str) -> Path:
    """Returns the folder that an option's path is relative to."""
    from_ini = config.getoption(ini_key(name)) is None and config.inipath
    return from_ini.parent if from_ini else config.invocation_params.dir


def _check_cluster(config: pytest.Config, cluster: str) -> None:
    """Raises InputError if options don't suit the kind of cluster. Unused ini settings are allowed."""
    for name, home in _BELONGS_TO.items():
        if config.getoption(ini_key(name)) and cluster != home:
            raise InputError(f"--schedtest-{name} means nothing on {cluster}; add --schedtest-cluster={home}")
    if cluster == "existing" and not value_of(config, "kubeconfig"):
        raise InputError(
            "--schedtest-cluster=existing needs --schedtest-kubeconfig=FILE; the ambient one is never used"
        )
    if cluster == "existing" and _is_distributed(config):
        raise InputError("an existing cluster takes one run at a time; drop -n, or use local or kind")


def _is_distributed(config: pytest.Config) -> bool:
    return bool(config.getoption("tx", default=None)) or hasattr(config, "workerinput")


def _keep(config: pytest.Config) -> bool:
    keep = bool(value_of(config, "keep"))
    if keep and _is_distributed(config):
        raise InputError("--schedtest-keep needs the terminal, which xdist's workers lack; drop -n")
    return keep


def _report(config: pytest.Config) -> Path | None:
    if config.getoption(ini_key("report")) == "":
        raise InputError("--schedtest-report: it is empty; name a folder")
    if path := _path(config, "report"):
        try:
            Folder(path).check()
        except InputError as error:
            raise InputError(f"--schedtest-report: {error}") from None
    return path


def _path(config: pytest.Config, name: str) -> Path | None:
    named = value_of(config, name)
    return _folder(config, name) / str(os.path.expanduser(named)) if named else None  # noqa: PTH111 - never raises


def _file(config: pytest.Config, name: str) -> Path | None:
    if (path := _path(config, name)) and not os.path.isfile(path):  # noqa: PTH113 - never raises
        raise InputError(f"--schedtest-{name}: {path} is not a file; check the path")
    return path


def _cluster(text: str) -> str:
    if text not in _CLUSTERS:
        raise ValueError(f"unknown cluster {text!r}; {suggest(text, _CLUSTERS)}")
    return text


def _release(text: str) -> str:
    return format_version(parse_version(text))


def _features(text: str) -> list[str]:
    return [check_feature(name) for name in text.replace(",", " ").split()]


def _scale(text: str) -> float:
    try:
        scale = float(text)
    except ValueError:
        scale = math.nan
    if not 0 < scale <= MAX_SCALE:
        raise ValueError(f"{text!r} won't do; give a number above 0 and up to {MAX_SCALE}, like 2.5")
    return scale


def _repeat(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= MAX_REPEAT):
        raise ValueError(f"{text!r} won't do; give a whole number from 1 to {MAX_REPEAT:,}")
    return int(text)
