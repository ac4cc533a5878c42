"""Structured text: the JSON that we write, and the JSON, YAML and XML that we read."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from rgbdseg._base.checks import check_number

_MOST_JSON_BYTES = 2**26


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


def read_json(path: Path) -> Any:
    """A document of the kind that we write. Past the limits on size and depth, it is a ValueError."""
    if path.stat().st_size > _MOST_JSON_BYTES:
        raise ValueError(f"{path.name} is over the limit of {_MOST_JSON_BYTES >> 20} MB")
    try:
        return json.loads(path.read_bytes())  # from bytes, json detects UTF-16 and skips a BOM
    except RecursionError:
        raise ValueError(f"{path.name} is nested too deeply") from None


def parse_document(path: Path) -> Any:
    """JSON, YAML or OpenCV's XML, by the suffix. In the last two, every scalar is left as text."""
    data, suffix = path.read_bytes(), path.suffix.lower()
    if suffix in (".yaml", ".yml"):
        import yaml

        try:
            # OpenCV's first line is not YAML. The base loader passes over its tags, and builds only text.
            documents = yaml.load_all(data.replace(b"%YAML:", b"#"), yaml.BaseLoader)
            return next(documents, None)  # `rostopic echo` writes one for each message
        except yaml.YAMLError as error:
            raise ValueError(f"bad YAML ({error})") from None
    if suffix == ".xml":
        from xml.etree import ElementTree

        try:
            root = ElementTree.fromstring(data)
        except ElementTree.ParseError as error:
            raise ValueError(f"bad XML ({error})") from None
        return {node.tag: (node.findtext("data") or node.text or "") for node in root}
    try:
        return json.loads(data)
    except ValueError as error:
        raise ValueError(f"bad JSON ({error}); other formats must be named .yaml, .xml or .txt") from None


def as_number(name: str, value: object) -> float:
    try:
        return check_number(name, float(value) if isinstance(value, str) else value)
    except ValueError:
        raise ValueError(f"{name} must be a finite number, such as 525.0, not {value!r}") from None


def find_numbers(name: str, value: object, count: int | None = None) -> list[float]:
    """From a list, a list of rows, words, or any of these under "data"."""
    value = value.get("data") if isinstance(value, dict) else value
    rows = value.split() if isinstance(value, str) else value if isinstance(value, list) else []
    items = [item for row in rows for item in (row if isinstance(row, list) else [row])]
    if count not in (None, len(items)) or any(isinstance(item, list | dict) for item in items):
        raise ValueError(f"{name} must hold {count or 'only'} numbers")
    return [as_number(f"each entry of {name}", item) for item in items]
