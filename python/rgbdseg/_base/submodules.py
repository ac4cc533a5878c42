"""Submodules as attributes of their package, which load when they are first used."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType


def load_submodule(package: str, name: str) -> ModuleType:
    """For a package's `__getattr__`."""
    if name.startswith("__") or not name.isidentifier() or find_spec(f"{package}.{name}") is None:
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    return import_module(f"{package}.{name}")
