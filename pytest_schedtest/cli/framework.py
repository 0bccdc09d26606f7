"""The KubeSchedulerConfiguration of a scheduler that is built on kube-scheduler's framework."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_schedtest.cli.quoting import block, literal
from pytest_schedtest.files.errors import InputError, Place, suggest
from pytest_schedtest.files.located import place_of
from pytest_schedtest.files.reader import read_documents

KIND = "KubeSchedulerConfiguration"
DEFAULT_NAME = "default-scheduler"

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
    """One profile, and those of the vendor's other settings that a test leaves alone."""

    settings: dict[str, Any]
    profile: dict[str, Any]

    def switch(self, *, on: Sequence[str], off: Sequence[str]) -> None:
        off = [*off, *["PrioritySort"] * any(name in _QUEUE_SORTS for name in on)]
        for state, names in (("enabled", on), ("disabled", off)):
            for name in names:
                if name not in self._named("multiPoint", state):
                    plugins = self.profile["plugins"] = self.profile.get("plugins") or {}
                    point = plugins["multiPoint"] = plugins.get("multiPoint") or {}
                    point[state] = [*(point.get(state) or ()), {"name": name}]

    def features(self) -> list[str]:
        """The stock scheduler's, less those whose plugins are switched off, and what Coscheduling adds."""
        kept = [name for name, needs in _RESTS_ON.items() if all(self._runs(*need) for need in needs)]
        has_gangs = any("Coscheduling" in self._named(point, "enabled") for point in ("multiPoint", "permit"))
        return [*["gang"] * has_gangs, "leader-election", *kept]

    def lines(self) -> list[str]:
        head = {"apiVersion": self.settings.get("apiVersion", "kubescheduler.config.k8s.io/v1"), "kind": KIND}
        rest = {key: value for key, value in self.settings.items() if key not in (*head, *_REPLACED)}
        profile = {key: value for key, value in self.profile.items() if key != "schedulerName"}
        lines = [*block(literal(head)), *_FOR_TESTING.splitlines(), *(block(literal(rest)) if rest else ())]
        lines += ["profiles:", '  - schedulerName: "${schedulerName}"']
        if profile:
            return lines + [f"    {line}" for line in block(literal(profile))]
        return [*lines, "    # plugins: {multiPoint: {enabled: [{name: MyPlugin}]}}"]

    def _runs(self, point: str, plugin: str) -> bool:
        for where in (point, "multiPoint"):
            if plugin in self._named(where, "enabled"):
                return True
            if {plugin, "*"} & self._named(where, "disabled"):
                return False
        return True

    def _named(self, point: str, state: str) -> set[str]:
        entries = ((self.profile.get("plugins") or {}).get(point) or {}).get(state) or ()
        return {str(entry.get("name")) for entry in entries}


def is_configuration(path: Path) -> bool:
    try:
        return any(document.get("kind") == KIND for document in read_documents(path))
    except InputError:
        return False


def read_configuration(path: Path, scheduler_name: str | None) -> Configuration:
    """With the profile of that name, or else the first. Raises InputError."""
    documents = read_documents(path)
    found = next((document for document in documents if document.get("kind") == KIND), None)
    if found is None:
        place = place_of(documents[0], "kind") if documents else Place(path, 1)
        raise InputError(f"this is no {KIND}; name the file that the scheduler itself reads", place)
    profiles = _shaped(found, "profiles", list) or [{}]
    for profile in profiles:
        _shaped(profile, "schedulerName", str)
        plugins = _shaped(profile, "plugins", dict)
        for point in plugins:
            for state in ("enabled", "disabled"):
                _shaped(_shaped(plugins, point, dict), state, list)
    by_name = {profile.get("schedulerName") or DEFAULT_NAME: profile for profile in profiles}
    if scheduler_name and scheduler_name not in by_name and len(profiles) > 1:
        problem = f"no profile has the name {scheduler_name!r}; {suggest(scheduler_name, by_name)}"
        raise InputError(problem, place_of(found, "profiles"))
    settings = {key: value for key, value in found.items() if key != "profiles"}
    return Configuration(settings, by_name.get(scheduler_name, profiles[0]))


def _shaped(holder: dict[str, Any], key: str, shape: type) -> Any:
    value = holder.get(key) or shape()
    if not isinstance(value, shape) or (shape is list and not all(isinstance(item, dict) for item in value)):  # type: ignore[attr-defined]
        wanted = {"list": "a list of mappings", "dict": "a mapping", "str": "text"}[shape.__name__]
        raise InputError(f"{key}: write {wanted}", place_of(holder, key))
    return value
