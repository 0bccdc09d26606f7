"""Tracks which resource versions of a node look the same to callers.

The cluster's controllers change a scenario's nodes in ways that the proxy hides. Each such change makes a new
resource version with the same visible content.
"""

from pytest_schedtest.cluster.rewriter import content_fingerprint
from pytest_schedtest.kube.objects import Obj, uid_of, version_of

_MAX_NODES = 20_000


class NodeVersions:
    """Remembers a hash of each node version that callers have seen, to detect changes that were hidden."""

    def __init__(self) -> None:
        self._hashes: dict[str, dict[int, int]] = {}

    def record(self, node: Obj) -> bool:
        """Records the node's version. Returns whether its visible content equals the previous version's."""
        hashes, version = self._hashes.setdefault(uid_of(node), {}), version_of(node)
        hashes[version] = hash(content_fingerprint(node))
        if len(self._hashes) > _MAX_NODES:
            del self._hashes[next(iter(self._hashes))]
        previous = max((older for older in hashes if older < version), default=0)
        return hashes.get(previous) == hashes[version]

    def is_current(self, version: str, node: Obj) -> bool:
        """Returns whether the node looked the same at `version` as it does now."""
        hashes = self._hashes.get(uid_of(node), {})
        return version.isdecimal() and hashes.get(int(version)) == hash(content_fingerprint(node))
