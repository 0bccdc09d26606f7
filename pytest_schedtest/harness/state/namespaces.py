"""The namespaces of one scenario."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pytest_schedtest.kube.objects import Key


@dataclass(frozen=True)
class Namespaces:
    """Translates between the aliases that a scenario uses and the real names in the cluster."""

    run_prefix: str
    """The name prefix of every namespace that the harness creates on this cluster."""
    own: str
    aliases: dict[str, str] = field(default_factory=dict)
    """The real name of each further namespace, by its alias."""
    _entered: list[str] = field(default_factory=list)

    @property
    def default(self) -> str:
        """The namespace of an object that names none."""
        return self._entered[-1] if self._entered else self.own

    @property
    def is_entered(self) -> bool:
        return bool(self._entered)

    @contextmanager
    def entered(self, name: str) -> Iterator[None]:
        """Makes another namespace the default one for a while."""
        self._entered.append(name)
        try:
            yield
        finally:
            self._entered.pop()

    def real_name(self, alias: str | None) -> str:
        """Returns the real name for an alias, the default namespace for None, or else the name given."""
        return self.aliases.get(alias, alias) if alias else self.default

    def is_foreign(self, name: str) -> bool:
        """Whether a namespace belongs to the canary or to an earlier scenario."""
        is_ours = f"{name}-".startswith(f"{self.own}-") or name in self._entered
        return name.startswith(self.run_prefix) and not is_ours

    def short_name(self, key: Key) -> str:
        """Returns `name` for an object in the scenario's namespace or in none, or else `alias/name`."""
        namespace, name = key
        alias = next((alias for alias, real in self.aliases.items() if real == namespace), namespace)
        return name if namespace in ("", self.own) else f"{alias}/{name}"
