"""Optional dependencies, imported on use."""

from importlib import import_module
from typing import Any


def require(module: str, purpose: str, *, extra: str, advice: str = "") -> Any:
    """Import `module`, or say how to get it. `advice` is a sentence to follow that."""
    try:
        return import_module(module)
    except ImportError as error:
        cure = f'run pip install ".[{extra}]" in a clone of rgbdseg'
        raise ImportError(f"{purpose} needs {module} ({error}): {cure}{advice and '. '}{advice}") from error
