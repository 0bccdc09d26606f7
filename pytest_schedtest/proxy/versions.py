"""The versions of a scenario's nodes that look alike, because only a controller told them apart."""

from pytest_schedtest.cluster.shared.rewriter import substance
from pytest_schedtest.kube.objects import Obj, uid_of, version_of

_MOST_NODES = 20_000


class LookAlikes:
    """Told of each version that any caller is shown."""

    def __init__(self) -> None:
        self._seen: dict[str, dict[int, int]] = {}

    def note(self, shown: Obj) -> bool:
        """Whether it looks like the version before it."""
        versions, version = self._seen.setdefault(uid_of(shown), {}), version_of(shown)
        versions[version] = hash(substance(shown))
        if len(self._seen) > _MOST_NODES:
            del self._seen[next(iter(self._seen))]
        return (
            versions.get(max((older for older in versions if older < version), default=0))
            == versions[version]
        )

    def is_current(self, version: str, shown: Obj) -> bool:
        """Whether a caller who holds that version has missed nothing."""
        return version.isdecimal() and self._seen.get(uid_of(shown), {}).get(int(version)) == hash(
            substance(shown)
        )
