"""Provides what a component needs to run as a pod on kind: its image, and a route to the proxy."""

import ipaddress
import re
import socket
from collections.abc import Callable, Mapping
from contextlib import suppress

from pytest_schedtest.cluster.base import ClusterError, Route
from pytest_schedtest.cluster.kind.tools import KindTools
from pytest_schedtest.process.ports import LOOPBACK
from pytest_schedtest.process.scratch import scratch_folder

_HOST_NAMES = ("host.docker.internal", "host.containers.internal")
_DESCRIPTION = "--format={{.Id}} {{.Os}}/{{.Architecture}} {{range .RepoTags}}{{.}} {{end}}"
_GATEWAY = re.compile(r'"gateway":\s*"([0-9.]+)"', re.IGNORECASE)


class KindHost:
    """Builds and loads images for pods on a kind cluster. A node and its container have the same name."""

    def __init__(self, tools: KindTools, cluster: str, nodes: list[str], say: Callable[[str], None]) -> None:
        self.node = nodes[0]
        self._nodes = nodes
        self._tools = tools
        self._cluster = cluster
        self._say = say
        self._loaded: dict[str, str] = {}

    async def route(self) -> Route:
        """Returns the addresses by which pods reach this machine, preferring the network's gateway."""
        engine, run = self._tools.engine, self._tools.run
        networks = await run([engine, "inspect", "--format={{json .NetworkSettings.Networks}}", self.node])
        for gateway in _GATEWAY.findall(networks):
            if _is_local(gateway):
                return Route(listen=gateway, dial=gateway)
        for name in _HOST_NAMES:  # An engine in a virtual machine forwards these names to our loopback.
            with suppress(ClusterError, IndexError):
                addresses = await run([engine, "exec", self.node, "getent", "ahostsv4", name])
                return Route(listen=LOOPBACK, dial=addresses.split()[0])
        raise ClusterError(
            "pods can't reach this machine: the kind network's gateway is not here, and "
            f"{_HOST_NAMES[0]} does not resolve; run the component on the host, with `command`"
        )

    async def build(self, image: str, *, context: str, dockerfile: str, args: Mapping[str, str]) -> None:
        self._say(f"building the image {image}")
        options = [f"--tag={image}", *(f"--build-arg={name}={value}" for name, value in args.items())]
        if dockerfile:
            options.append(f"--file={dockerfile}")
        await self._tools.run([self._tools.engine, "build", *options, context])

    async def load(self, image: str) -> None:
        """Loads an image into the cluster, if the container engine has it. Otherwise the node pulls it."""
        tools = self._tools
        try:
            described = await tools.run([tools.engine, "image", "inspect", _DESCRIPTION, "--", image])
        except ClusterError:
            return
        digest, platform, *tags = described.strip().splitlines()[-1].split()  # Warnings come first.
        if self._loaded.get(image) == digest:
            return
        self._say(f"loading the image {image}")
        # With containerd's image store, Docker otherwise lists platforms that it never pulled, and the node
        # refuses the archive: https://github.com/kubernetes-sigs/kind/issues/3795. Docker 28 added the flag.
        has_flag = "--platform" in await tools.run([tools.engine, "save", "--help"])
        flags = [f"--platform={platform}"] if has_flag else []
        with scratch_folder("image") as folder:
            archive = str(folder / "image.tar")
            await tools.run([tools.engine, "save", *flags, f"--output={archive}", "--", image])
            await tools.run([tools.kind, "load", "image-archive", archive, f"--name={self._cluster}"])
        if names := renaming(image, tags):
            for node in self._nodes:
                tag = ["ctr", "--namespace=k8s.io", "images", "tag", "--force", *names]
                await tools.run([tools.engine, "exec", node, *tag])
        self._loaded[image] = digest


def renaming(image: str, tags: list[str]) -> tuple[str, str] | None:
    """Returns the engine's name for an image and the kubelet's, if they differ.

    Podman files an image that was built without a registry's name under `localhost/`.
    """
    tagged = image if ":" in image.rpartition("/")[2] else f"{image}:latest"
    if tagged in tags or f"localhost/{tagged}" not in tags:
        return None
    return f"localhost/{tagged}", f"docker.io/{'' if '/' in tagged else 'library/'}{tagged}"


def _is_local(address: str) -> bool:
    with suppress(OSError, ValueError), socket.socket() as trial:
        if not ipaddress.ip_address(address).is_unspecified:
            trial.bind((address, 0))
            return True
    return False
