"""Locates the built-in suites and fixtures: inside an installed package, or beside it in a checkout."""

import hashlib
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
_ROOT = PACKAGE if (PACKAGE / "suites").is_dir() else PACKAGE.parent

SUITES = _ROOT / "suites"
FIXTURES = _ROOT / "fixtures"
TARGETS = FIXTURES / "targets"


def is_shipped(path: Path) -> bool:
    return path.is_relative_to(SUITES) or path.is_relative_to(FIXTURES)


def suite_names() -> list[str]:
    return sorted(path.name for path in SUITES.iterdir() if path.is_dir())


def suites_digest() -> str:
    """Returns a digest of the built-in suites and the manifests that they read."""
    digest = hashlib.sha256()
    for path in sorted([*SUITES.glob("*/*.yaml"), *(FIXTURES / "manifests").glob("*.yaml")]):
        digest.update(f"{path.relative_to(_ROOT).as_posix()}\0".encode() + path.read_bytes() + b"\0")
    return f"sha256:{digest.hexdigest()}"


def target_names() -> list[str]:
    return sorted(path.stem for path in TARGETS.glob("*.yaml"))
