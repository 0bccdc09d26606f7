"""A declarative conformance suite and pytest plugin for Kubernetes schedulers."""

from typing import TYPE_CHECKING

__all__ = ["Schedtest"]

if TYPE_CHECKING:
    from pytest_schedtest.harness.api import Schedtest
else:

    def __getattr__(name: str) -> object:
        """Every pytest run imports this package, so the harness is imported only when it is asked for."""
        if name != "Schedtest":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from pytest_schedtest.harness.api import Schedtest  # noqa: PLC0415

        return Schedtest
