"""Makes schedtest's own modules load quickly under pytest."""

import gc
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType


class _PlainFinder:
    """Finds schedtest's modules before pytest's own finder does.

    pytest rewrites the asserts in all modules of a plugin's package, and so can't use the bytecode that pip
    has compiled. That takes seconds in each worker of a first run, and these modules have no asserts.
    """

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, _: ModuleType | None = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith("pytest_schedtest.") else None


@contextmanager
def lasting_objects() -> Iterator[None]:
    """Python never searches for garbage among the objects that exist when this block ends."""
    with _no_garbage_collection():
        yield
        gc.freeze()


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def quick_imports() -> Iterator[None]:
    """In this block, imports skip pytest's rewriting of asserts and Python's collection of garbage."""
    finder = _PlainFinder()
    sys.meta_path.insert(0, finder)
    try:
        with _no_garbage_collection():
            yield
    finally:
        sys.meta_path.remove(finder)
