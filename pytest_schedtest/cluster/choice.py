"""From a choice of cluster to something that makes one."""

import os
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pytest_schedtest.cluster.base import Cluster
from pytest_schedtest.cluster.envtest import choose_binaries, missing_programs
from pytest_schedtest.cluster.local import LocalCluster
from pytest_schedtest.files.errors import InputError, printable
from pytest_schedtest.kube.kubeconfig import KubeconfigError, load_endpoint

KIND_LOGS = "schedtest-kind-logs"


@dataclass(frozen=True, kw_only=True)
class Choice:
    """The options that say where to run."""

    cluster: str = "local"
    release: str | None = None
    bin_dir: Path | None = None
    assets: Path | None = None
    """envtest's folder."""
    kind_image: str = ""
    kind_config: Path | None = None
    kubeconfig: Path | None = None
    scale: float = 1


def prepare_cluster(choice: Choice, folder: Path, *, quiet: bool = False) -> Callable[[], Cluster]:
    """Finds or fetches what the cluster needs, so call it where output isn't captured.

    `quiet` leaves out the note about the binaries. Raises InputError and ClusterError.
    """
    bin_dir, scale = choice.bin_dir, choice.scale
    if choice.cluster == "local":
        binaries = choose_binaries(choice.release, bin_dir, choice.assets)
        if binaries.note and not quiet:
            _Voice()(binaries.note)
        return partial(LocalCluster, binaries.folder)
    if not bin_dir and choice.assets and not missing_programs(choice.assets):
        bin_dir = choice.assets  # Otherwise those of the cluster's own release are fetched when needed.
    if choice.kubeconfig:
        try:
            endpoint = load_endpoint(str(choice.kubeconfig))
        except KubeconfigError as error:
            raise InputError(f"--schedtest-kubeconfig: {error}") from None
        from pytest_schedtest.cluster.existing import ExistingCluster  # noqa: PLC0415 - seldom needed

        return partial(
            ExistingCluster,
            choice.kubeconfig,
            endpoint,
            release=choice.release,
            bin_dir=bin_dir,
            scale=scale,
            say=_Voice(),
        )
    from pytest_schedtest.cluster.kind import cluster, config, tools  # noqa: PLC0415

    image = choice.kind_image or (config.node_image(choice.release) if choice.release else "")
    wanted = config.read_config(choice.kind_config)
    order = cluster.Order(tools.find_tools(scale), wanted, image, folder / KIND_LOGS)
    return partial(cluster.KindCluster, order, bin_dir=bin_dir, scale=scale, say=_Voice())


class _Voice:
    """Writes to standard error as it is now, past any later capture."""

    def __init__(self) -> None:
        self._descriptor = os.dup(2)
        weakref.finalize(self, os.close, self._descriptor)

    def __call__(self, line: str) -> None:
        os.write(self._descriptor, f"schedtest: {printable(line)}\n".encode())
