"""Finds the KubeSchedulerConfiguration in a file, such as a ConfigMap or the output of `helm template`."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pytest_schedtest.files.errors import InputError, Place, suggest
from pytest_schedtest.files.kubectl import parse_as_kubectl
from pytest_schedtest.files.located import Map, place_of
from pytest_schedtest.files.manifests import objects_in
from pytest_schedtest.files.reader import MAX_MANIFEST_BYTES, read_text
from pytest_schedtest.kube.objects import dig
from pytest_schedtest.target.configuration import KIND, ignored_by_profile

_DATA_FIELDS = {"ConfigMap": ("data", "binaryData"), "Secret": ("stringData", "data")}
_BASE64_FIELDS = {("ConfigMap", "binaryData"), ("Secret", "data")}
_DECLARATION = re.compile(rf"""^[\s{{]*["']?kind["']?\s*:\s*["']?{KIND}|"kind"\s*:\s*"{KIND}""", re.MULTILINE)
_TEMPLATE_ACTION = re.compile(r"\{\{-?\s*(if|include|range|\.Values|\.Release)\b")


class FoundConfig(NamedTuple):
    """A KubeSchedulerConfiguration found in a file. `holder` names its ConfigMap or Secret entry, if any."""

    configuration: Map
    place: Place | None
    holder: str = ""

    def locate(self, error: InputError) -> InputError:
        """Returns the error, moved to the line of the ConfigMap or Secret that embeds the configuration."""
        if not self.holder:
            return error
        line = f"line {error.place.line} of " if error.place else ""
        return InputError(f"in {line}{self.holder}: {error.problem}", self.place)

    def profile_names(self) -> list[str]:
        return list(ignored_by_profile(self.configuration))


def holds_configuration(path: Path) -> bool:
    try:
        return bool(_find_all(path))
    except InputError:
        return False


def find_configuration(path: Path, scheduler_name: str | None) -> FoundConfig:
    """Returns the file's only configuration, or the only one with that profile. Raises InputError."""
    found = _find_all(path)
    if not found:
        raise InputError(
            f"there is no {KIND} in this file, nor in a ConfigMap or Secret in it; name the file that the "
            "scheduler itself reads, or leave out --config to start from the default configuration",
            Place(path),
        )
    if len(found) == 1:
        return found[0]
    serving = [one for one in found if scheduler_name in one.profile_names()]
    if len(serving) == 1:
        return serving[0]
    names = [name for one in found for name in one.profile_names()]
    if scheduler_name and not serving:
        raise no_such_profile(scheduler_name, names, Place(path))
    remedy = "copy the one that you want into a file of its own"
    if not serving and any(names.count(name) == 1 for name in names):
        remedy = f"choose one with --scheduler-name=PROFILE, or {remedy}"
    lines = [
        f"  {one.place}: {one.holder or KIND}, with the profiles {', '.join(one.profile_names())}"
        for one in serving or found
    ]
    raise InputError("\n".join([f"this file has {len(lines)} {KIND}s; {remedy}", *lines]), Place(path))


def no_such_profile(name: str, names: list[str], place: Place | None) -> InputError:
    return InputError(f"no profile has the name {name!r}; {suggest(name, names)}", place)


def _find_all(path: Path) -> list[FoundConfig]:
    """Returns the distinct configurations in the file."""
    text = read_text(path, MAX_MANIFEST_BYTES)
    try:
        objects = [obj for document in parse_as_kubectl(text, path) for obj in objects_in(document)]
        every = [one for obj in objects if isinstance(obj, Map) for one in _find_in(obj, path)]
    except InputError as error:
        if _TEMPLATE_ACTION.search(text):
            problem = f"{error.problem}\nIf this is a chart's template, give the output of `helm template`."
            raise InputError(problem, error.place) from None
        raise
    configurations = [one.configuration for one in every]
    return [one for index, one in enumerate(every) if one.configuration not in configurations[:index]]


def _find_in(obj: Map, path: Path) -> Iterator[FoundConfig]:
    if obj.get("kind") == KIND:
        yield FoundConfig(obj, obj.place)
    for field, key, text in _texts_in(obj):
        if not _DECLARATION.search(text) or text.startswith("#!"):
            continue
        holder = f"{key} of {obj['kind']} {dig(obj, 'metadata', 'name')}"
        entry = FoundConfig(Map(), place_of(obj, field, key), holder)
        try:
            documents = parse_as_kubectl(text, path)
        except InputError as error:
            raise entry.locate(error) from None
        yield from (entry._replace(configuration=one) for one in documents if one.get("kind") == KIND)


def _texts_in(obj: Map) -> Iterator[tuple[str, str, str]]:
    """Yields the field, the key and the text of each entry of a ConfigMap or a Secret."""
    for field in _DATA_FIELDS.get(str(obj.get("kind")), ()):
        for key, value in obj[field].items() if isinstance(obj.get(field), dict) else ():
            if (obj["kind"], field) not in _BASE64_FIELDS:
                yield field, key, str(value)
                continue
            with suppress(ValueError):  # Binary data can't be a configuration.
                yield field, key, base64.b64decode(str(value)).decode()
