"""Works out which pods a target schedules, and which resources it ignores."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.files.kubectl import parse_as_kubectl
from pytest_schedtest.files.reader import MAX_FILE_BYTES, read_text
from pytest_schedtest.files.variables import as_text, look_up, substitute
from pytest_schedtest.kube.objects import Obj, dig
from pytest_schedtest.target.configuration import KIND, ignored_by_profile, is_extended_resource
from pytest_schedtest.target.model import ComponentSpec, Target


@dataclass(frozen=True)
class Profiles:
    """Maps the scheduler names that a target serves to the resources that each one ignores."""

    ignored: Mapping[str, frozenset[str]]

    @property
    def names(self) -> list[str]:
        """The scheduler names. The target's `schedulerName` comes first."""
        return list(self.ignored)

    def serves(self, pod: Obj) -> bool:
        return dig(pod, "spec", "schedulerName") in self.names

    def ignores(self, pod: Obj, resource: str) -> bool:
        """Returns whether the pod is placed without checking that its node has room for this resource."""
        ignored = self.ignored.get(str(dig(pod, "spec", "schedulerName")), frozenset())
        group = f"{resource.partition('/')[0]}/*"
        return is_extended_resource(resource) and (resource in ignored or group in ignored)


def profiles_of(target: Target, params: Mapping[str, Any]) -> Profiles:
    """Returns the scheduler names and ignored resources from a target and its schedulers' config files."""

    def lookup(name: str) -> Any:
        if name.partition(".")[0] == "param":
            return substitute(look_up(name, {"param": params}), lookup)
        return target.scheduler_name if name == "schedulerName" else name  # A port or a path does not matter.

    everywhere = frozenset(target.ignored_resources)
    ignored = dict.fromkeys([target.scheduler_name, *target.other_scheduler_names], everywhere)
    for component in target.components.values():
        if component.role == "scheduler":
            for text in _configuration_texts(component, lambda text: as_text(substitute(text, lookup))):
                for name, resources in _read_profiles(text).items():
                    ignored[name] = ignored.get(name, everywhere) | resources
    return Profiles(ignored)


def _configuration_texts(component: ComponentSpec, render: Callable[[str], str]) -> Iterator[str]:
    """Yields the text of the file that the component's `--config` names, or else of each of its `files`."""
    with suppress(InputError):  # If a variable or a file is missing, starting the component reports that.
        words = [render(word) for word in (*component.command, *component.args)]
        words = [part for word in words for part in (word.split("=", 1) if word[:1] == "-" else [word])]
        named = [words[index + 1] for index, word in enumerate(words[:-1]) if word in ("--config", "-config")]
        path = Path(render(component.cwd), *named[-1:])
        own = {name: text for name, text in component.files.items() if path.match(name)}
        if named and not own and path.is_absolute() and path.is_file():
            yield read_text(path, MAX_FILE_BYTES)
        else:
            yield from map(render, (own or component.files).values())


@lru_cache(maxsize=32)
def _read_profiles(text: str) -> dict[str, set[str]]:
    """Returns each profile's ignored resources, from a text's first KubeSchedulerConfiguration, or {}."""
    if KIND in text:
        with suppress(InputError):
            for document in parse_as_kubectl(text, Path()):
                if document.get("kind") == KIND:
                    return ignored_by_profile(document)
    return {}
