"""Dicts and lists that remember the file and line of each entry, for error messages."""

from collections.abc import Iterable, Mapping
from typing import Any

from pytest_schedtest.files.errors import Place


class Map(dict[str, Any]):
    """A dict that remembers the file and line of each key."""

    def __init__(self, place: Place | None = None) -> None:
        super().__init__()
        self.place = place
        self.places: dict[str, Place | None] = {}

    def put(self, key: str, value: Any, place: Place | None) -> None:
        self[key] = value
        self.places[key] = place


class Seq(list[Any]):
    """A list that remembers the file and line of each item."""

    def __init__(self, place: Place | None = None) -> None:
        super().__init__()
        self.place = place
        self.places: dict[int, Place | None] = {}

    def put(self, value: Any, place: Place | None) -> None:
        self.places[len(self)] = place
        self.append(value)


def place_of(data: Any, *path: str | int) -> Place | None:
    """Returns the file and line of the value at `path` in `data`, or else of its nearest known parent."""
    place: Place | None = getattr(data, "place", None)
    for part in path:
        if isinstance(data, Map | Seq) and part in data.places:
            place, data = data.places[part] or place, data[part]  # type: ignore[index]
    return place


def without(data: Mapping[str, Any], keys: Iterable[str]) -> Map:
    """Returns a copy of a mapping without `keys`. The other keys keep their file and line."""
    dropped = set(keys)
    rest = Map(place_of(data))
    for key, value in data.items():
        if key not in dropped:
            rest.put(key, value, place_of(data, key))
    return rest


def overlay(base: Any, top: Any) -> Any:
    """Applies `top` to `base` as a JSON merge patch, keeping the file and line of each key."""
    if not isinstance(top, dict) or not isinstance(base, dict):
        return top
    merged = without(base, [key for key, value in top.items() if value is None])
    merged.place = place_of(top)
    for key, value in top.items():
        if value is not None:
            merged.put(key, overlay(base.get(key), value), place_of(top, key))
    return merged
