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
_GATEWAY = re.compile(r'"gateway":\s*"([0-9.]+)"', re.IGNORECASE)


class KindHost:
    """Builds and loads images for pods on a kind cluster. `node` names both a node and its container."""

    def __init__(self, tools: KindTools, cluster: str, node: str, say: Callable[[str], None]) -> None:
        self.node = node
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
            digest = await tools.run([tools.engine, "image", "inspect", "--format={{.Id}}", "--", image])
        except ClusterError:
            return
        if self._loaded.get(image) == digest:
            return
        self._say(f"loading the image {image}")
        with scratch_folder("image") as folder:
            archive = str(folder / "image.tar")
            await tools.run([tools.engine, "save", f"--output={archive}", "--", image])
            await tools.run([tools.kind, "load", "image-archive", archive, f"--name={self._cluster}"])
        self._loaded[image] = digest


def _is_local(address: str) -> bool:
    with suppress(OSError, ValueError), socket.socket() as trial:
        if not ipaddress.ip_address(address).is_unspecified:
            trial.bind((address, 0))
            return True
    return False
