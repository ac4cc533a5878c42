"""The JSON that reports and settings files are written in."""

import json
import math
from collections.abc import Mapping

import numpy as np


def encode_document(version: int, fields: Mapping[str, object]) -> bytes:
    """Strict JSON, in which NaN becomes null."""
    return (json.dumps(_plain({"version": version, **fields}), indent=2, allow_nan=False) + "\n").encode()


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and math.isnan(value) else value
