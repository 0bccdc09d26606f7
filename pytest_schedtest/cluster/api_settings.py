"""The feature gates and API versions that an API server is started with."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field


def parse_switches(text: str) -> dict[str, bool]:
    """Reads a list like `A=true,B=false`, in which a name alone means true. Raises ValueError."""
    switches = {}
    for entry in filter(None, map(str.strip, text.split(","))):
        name, has_value, value = (part.strip() for part in entry.partition("="))
        if has_value and value.lower() not in ("true", "false"):
            raise ValueError(f"{entry!r} is neither on nor off; write {name}=true or {name}=false")
        switches[name] = value.lower() != "false"
    return switches


def format_switches(switches: Mapping[str, bool]) -> str:
    return ",".join(f"{name}={str(is_on).lower()}" for name, is_on in sorted(switches.items()))


@dataclass(frozen=True)
class ApiSettings:
    """The values of kube-apiserver's `--feature-gates` and `--runtime-config`."""

    feature_gates: Mapping[str, bool] = field(default_factory=dict)
    runtime_config: Mapping[str, bool] = field(default_factory=dict)

    def __or__(self, other: "ApiSettings") -> "ApiSettings":
        """Returns both settings together. Where they differ, `other` wins."""
        return ApiSettings(
            {**self.feature_gates, **other.feature_gates}, {**self.runtime_config, **other.runtime_config}
        )

    def __str__(self) -> str:
        return " ".join(f"--{name}={value}" for name, value in self.flags().items())

    def flags(self) -> dict[str, str]:
        """Returns the flags that are not empty, by name."""
        switches = {"feature-gates": self.feature_gates, "runtime-config": self.runtime_config}
        return {name: format_switches(values) for name, values in switches.items() if values}

    def contradicted_by(self, other: "ApiSettings") -> Iterator[str]:
        """Yields each switch, like `A=true`, that `other` sets to the opposite value."""
        theirs = {**other.feature_gates, **other.runtime_config}
        for name, is_on in {**self.feature_gates, **self.runtime_config}.items():
            if theirs.get(name, is_on) != is_on:
                yield format_switches({name: is_on})
