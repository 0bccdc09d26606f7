"""Turns the user's options into a factory for the chosen kind of cluster."""

import os
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pytest_schedtest.cluster.base import Cluster
from pytest_schedtest.cluster.cache import BinaryCache
from pytest_schedtest.cluster.envtest import choose_binaries, missing_programs
from pytest_schedtest.cluster.existing import ExistingCluster
from pytest_schedtest.cluster.kind import cluster, config, tools
from pytest_schedtest.cluster.kind.node_images import NodeImage, node_image
from pytest_schedtest.cluster.local import LocalCluster
from pytest_schedtest.files.errors import InputError, printable
from pytest_schedtest.kube.kubeconfig import KubeconfigError, load_endpoint

KIND_LOGS = "schedtest-kind-logs"


@dataclass(frozen=True, kw_only=True)
class Choice:
    """Holds the options that select and configure the cluster."""

    cluster: str = "local"
    release: str | None = None
    bin_dir: Path | None = None
    assets: Path | None = None
    """The folder that KUBEBUILDER_ASSETS names."""
    kind_image: str = ""
    kind_config: Path | None = None
    kubeconfig: Path | None = None
    scale: float = 1


def prepare_cluster(choice: Choice, folder: Path, *, quiet: bool = False) -> Callable[[], Cluster]:
    """Finds or downloads what the cluster needs, and returns a function that creates the cluster.

    Call this where output isn't captured. `quiet` omits the note about the binaries. Raises InputError and
    ClusterError.
    """
    bin_dir, scale, say = choice.bin_dir, choice.scale, _stderr_writer()
    if choice.cluster == "local":
        binaries = choose_binaries(choice.release, bin_dir, choice.assets)
        if binaries.note and not quiet:
            say(binaries.note)
        return partial(
            LocalCluster, binaries.folder, is_cached=binaries.folder.is_relative_to(BinaryCache().root)
        )
    if not bin_dir and choice.assets and not missing_programs(choice.assets):
        bin_dir = choice.assets  # Otherwise the binaries of the cluster's release are fetched on demand.
    if choice.kubeconfig:
        try:
            endpoint = load_endpoint(str(choice.kubeconfig))
        except KubeconfigError as error:
            raise InputError(f"--schedtest-kubeconfig: {error}") from None
        return partial(
            ExistingCluster,
            choice.kubeconfig,
            endpoint,
            release=choice.release,
            bin_dir=bin_dir,
            scale=scale,
            say=say,
        )
    wanted = config.read_config(choice.kind_config)
    # kind's --image would override the images in the user's configuration.
    if choice.kind_image or (config.names_images(wanted) and not choice.release):
        image = NodeImage(choice.kind_image)
    else:
        image = node_image(choice.release, (lambda _: None) if quiet else say)
    found = tools.find_tools(scale, image.oldest_kind)
    options = cluster.KindOptions(found, wanted, image.name, folder / KIND_LOGS)
    return partial(cluster.KindCluster, options, bin_dir=bin_dir, scale=scale, say=say)


def _stderr_writer() -> Callable[[str], None]:
    """Returns a function that prints a line to the current stderr, even after pytest captures stderr."""
    descriptor = os.dup(2)

    def say(line: str) -> None:
        os.write(descriptor, f"schedtest: {printable(line)}\n".encode())

    weakref.finalize(say, os.close, descriptor)
    return say
