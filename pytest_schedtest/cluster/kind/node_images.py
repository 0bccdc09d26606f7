"""Chooses kind's node image for a Kubernetes release."""

from collections.abc import Callable
from typing import NamedTuple

from pytest_schedtest.cluster.binaries import DEFAULT_RELEASE, OLDEST_RELEASE
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.kube.versions import Version, format_version, is_release, parse_version

# From kind's release notes. kind builds a tag anew for each of its own releases, so only a digest is stable.
_DIGESTS = {
    (1, 29, 14): "8703bd94ee24e51b778d5556ae310c6c0fa67d761fae6379c8e0bb480e6fea29",
    (1, 30, 13): "397209b3d947d154f6641f2d0ce8d473732bd91c87d9575ade99049aa33cd648",
    (1, 31, 14): "6f86cf509dbb42767b6e79debc3f2c32e4ee01386f0489b3b2be24b0a55aac2b",
    (1, 32, 11): "5fc52d52a7b9574015299724bd68f183702956aa4a2116ae75a63cb574b35af8",
    (1, 33, 7): "d26ef333bdb2cbe9862a0f7c3803ecc7b4303d8cea8e814b481b09949d353040",
    (1, 34, 3): "08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48",
    (1, 35, 0): "452d707d4862f52530247495d180205e029056831160e22870e37e3f6c1ac31f",
    (1, 36, 1): "3489c7674813ba5d8b1a9977baea8a6e553784dab7b84759d1014dbd78f7ebd5",
    (1, 37, 0): "a1ed56cfb0e7b93589bdf97c8cd566405a265939e3620fc4f5de89adff580ae5",
}


class NodeImage(NamedTuple):
    """Holds a node image, and the oldest release of kind that can start it and load images into it."""

    name: str
    oldest_kind: Version = ()


def node_image(release: str | None, say: Callable[[str], None]) -> NodeImage:
    """Returns the image for a release, and says so if that is a guess. Raises InputError."""
    wanted = parse_version(release or DEFAULT_RELEASE)
    # Older releases of kind don't know the configuration format of the image's containerd.
    oldest_kind = (0, 32) if wanted >= (1, 36) else (0, 27)
    for version, digest in _DIGESTS.items():
        if is_release(version, wanted):
            return NodeImage(f"kindest/node:v{format_version(version)}@sha256:{digest}", oldest_kind)
    if wanted < OLDEST_RELEASE:
        raise InputError(
            f"Kubernetes {release} is too old; use {format_version(OLDEST_RELEASE)} or later, "
            "or name an image with --schedtest-kind-image"
        )
    name = f"kindest/node:v{format_version((*wanted, 0)[:3])}"
    say(f"no node image is known for Kubernetes {release}, so {name} is tried")
    return NodeImage(name, oldest_kind)
