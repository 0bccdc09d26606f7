"""The KubeSchedulerConfiguration of a scheduler that is built on kube-scheduler's framework."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_schedtest.cli.config_search import find_configuration
from pytest_schedtest.cli.quoting import block, indented, literal, scalar
from pytest_schedtest.files.errors import InputError, suggest
from pytest_schedtest.files.located import place_of
from pytest_schedtest.target.configuration import DEFAULT_NAME, KIND

_QUEUE_SORTS = ("Coscheduling", "QOSSort", "TopologicalSort")
"""Those of scheduler-plugins. A profile may have only one."""
_RESTS_ON = {
    "pod-affinity": [("filter", "InterPodAffinity")],
    "preemption": [("postFilter", "DefaultPreemption")],
    "preferences": [
        ("score", name)
        for name in ("NodeAffinity", "InterPodAffinity", "TaintToleration", "PodTopologySpread")
    ],
    "priority": [],
    "topology-spread": [("filter", "PodTopologySpread")],
    "volume-capacity": [("filter", "VolumeBinding")],
    "volume-limits": [("filter", "NodeVolumeLimits")],
    "volumes": [("filter", "VolumeBinding")],
}
_FOR_TESTING = """\
clientConnection: {kubeconfig: "${kubeconfig}", qps: 5000, burst: 5000}
leaderElection:
  leaderElect: ${param.leaderElect}
  resourceName: "${schedulerName}"
  leaseDuration: 6s
  renewDeadline: 5s
  retryPeriod: 500ms
podInitialBackoffSeconds: 1
podMaxBackoffSeconds: 1"""
_REPLACED = ("clientConnection", "leaderElection", "podInitialBackoffSeconds", "podMaxBackoffSeconds")


@dataclass
class Configuration:
    """The vendor's profiles, and those of their other settings that a test leaves alone."""

    settings: dict[str, Any]
    profiles: list[dict[str, Any]]
    main: int = 0
    """The index of the profile that scenarios' pods are given to."""

    @property
    def profile(self) -> dict[str, Any]:
        return self.profiles[self.main]

    def own_name(self) -> str:
        """The main profile's name. It is empty if the only profile has the name that any scheduler gets."""
        name = self.profile.get("schedulerName") or DEFAULT_NAME
        return "" if name == DEFAULT_NAME and len(self.profiles) == 1 else name

    def switch(self, *, on: Sequence[str], off: Sequence[str]) -> None:
        """In every profile, since kube-scheduler requires all of them to sort the queue in the same way."""
        if any(name in _QUEUE_SORTS for name in on):
            off = [*off, "PrioritySort"]
        for profile in self.profiles:
            for state, names in (("enabled", on), ("disabled", off)):
                for name in names:
                    if name not in _named(profile, "multiPoint", state):
                        plugins = profile["plugins"] = profile.get("plugins") or {}
                        point = plugins["multiPoint"] = plugins.get("multiPoint") or {}
                        point[state] = [*(point.get(state) or ()), {"name": name}]

    def notes(self) -> list[str]:
        """What the user should know, or has yet to do."""
        notes = [
            f"It calls an extender at {extender.get('urlPrefix')}. Add a component that starts the extender, "
            "and use ${port.extender} as the port in both places."
            for extender in self.settings.get("extenders") or ()
        ]
        if len(self.profiles) > 1:
            notes.append(
                f"All {len(self.profiles)} profiles are kept, and the suites test {self.own_name()}. "
                "To test another, give --scheduler-name."
            )
        return notes

    def features(self) -> list[str]:
        """The stock scheduler's, less those whose plugins are switched off, and what Coscheduling adds."""
        kept = [name for name, needs in _RESTS_ON.items() if all(self._runs(*need) for need in needs)]
        has_gangs = any(
            "Coscheduling" in _named(self.profile, point, "enabled") for point in ("multiPoint", "permit")
        )
        return ["gang", "leader-election", *kept] if has_gangs else ["leader-election", *kept]

    def lines(self) -> list[str]:
        head = {"apiVersion": self.settings.get("apiVersion", "kubescheduler.config.k8s.io/v1"), "kind": KIND}
        rest = {key: value for key, value in self.settings.items() if key not in (*head, *_REPLACED)}
        lines = [*block(literal(head)), *_FOR_TESTING.splitlines(), *(block(literal(rest)) if rest else ())]
        lines.append("profiles:")
        for index, profile in enumerate(self.profiles):
            name = '"${schedulerName}"'
            if index != self.main:
                name = scalar(literal(profile.get("schedulerName") or DEFAULT_NAME))
            lines.append(f"  - schedulerName: {name}")
            if settings := {key: value for key, value in profile.items() if key != "schedulerName"}:
                lines += indented(block(literal(settings)), 2)
            elif index == self.main:
                lines.append("    # plugins: {multiPoint: {enabled: [{name: MyPlugin}]}}")
        return lines

    def _runs(self, point: str, plugin: str) -> bool:
        for where in (point, "multiPoint"):
            if plugin in _named(self.profile, where, "enabled"):
                return True
            if {plugin, "*"} & _named(self.profile, where, "disabled"):
                return False
        return True


def _named(profile: dict[str, Any], point: str, state: str) -> set[str]:
    entries = ((profile.get("plugins") or {}).get(point) or {}).get(state) or ()
    return {str(entry.get("name")) for entry in entries}


def read_configuration(path: Path, scheduler_name: str | None) -> Configuration:
    """Its main profile is the one of that name, or else the first. Raises InputError."""
    found = find_configuration(path, scheduler_name)
    try:
        return _checked(found.configuration, scheduler_name)
    except InputError as error:
        raise found.locate(error) from None


def _checked(written: dict[str, Any], scheduler_name: str | None) -> Configuration:
    _shaped(written, "extenders", list)
    profiles = _shaped(written, "profiles", list) or [{}]
    for profile in profiles:
        _shaped(profile, "schedulerName", str)
        plugins = _shaped(profile, "plugins", dict)
        for point in plugins:
            for state in ("enabled", "disabled"):
                _shaped(_shaped(plugins, point, dict), state, list)
    names = [profile.get("schedulerName") or DEFAULT_NAME for profile in profiles]
    if scheduler_name and scheduler_name not in names and len(profiles) > 1:
        problem = f"no profile has the name {scheduler_name!r}; {suggest(scheduler_name, names)}"
        raise InputError(problem, place_of(written, "profiles"))
    settings = {key: value for key, value in written.items() if key != "profiles"}
    return Configuration(settings, profiles, names.index(scheduler_name) if scheduler_name in names else 0)


def _shaped(holder: dict[str, Any], key: str, shape: type) -> Any:
    value = holder.get(key) or shape()
    if not isinstance(value, shape) or (shape is list and not all(isinstance(item, dict) for item in value)):  # type: ignore[attr-defined]
        wanted = {"list": "a list of mappings", "dict": "a mapping", "str": "text"}[shape.__name__]
        raise InputError(f"{key}: write {wanted}", place_of(holder, key))
    return value
