"""The steps of a scenario. Every module here is imported, so a new `Step` class needs no registration."""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
