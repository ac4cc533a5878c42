"""Structured text: the JSON that we write, and the JSON, YAML and XML that we read."""

import json
import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from rgbdseg._base.checks import check_number

_MOST_BYTES = 64 * 2**20
_MOST_YAML_VALUES, _MOST_YAML_LEVELS = 200_000, 64


def encode_document(version: int, fields: Mapping[str, object], indent: int | None = 2) -> bytes:
    """Strict JSON, in which NaN becomes null. Without an `indent` it is several times as fast."""
    return (
        json.dumps(_plain({"version": version, **fields}), indent=indent, allow_nan=False) + "\n"
    ).encode()


def _plain(value: object) -> object:
    if type(value) in (int, str):
        return value
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and math.isnan(value) else value


def read_json(path: Path) -> Any:
    """Whatever its suffix. Past the limits on size and depth, it is a ValueError."""
    return parse_json(read_limited(path, _MOST_BYTES))


def parse_document(path: Path) -> Any:
    """JSON, YAML or OpenCV's XML, by the suffix. In the last two, every scalar is left as text."""
    data, suffix = read_limited(path, _MOST_BYTES), path.suffix.lower()
    if suffix in (".yaml", ".yml"):
        return parse_yaml(data)
    return _parse_xml(data) if suffix == ".xml" else parse_json(data)


def read_limited(path: Path, most_bytes: int) -> bytes:
    """The contents of a file that has no reason to be large. The message is to follow the file's name."""
    if path.stat().st_size <= most_bytes:
        with path.open("rb") as file:
            # A pipe or a device states no size.
            data = file.read() if path.is_file() else file.read(most_bytes + 1)
        if len(data) <= most_bytes:
            return data
    raise ValueError(f"it is over the limit of {most_bytes / 2**20:g} MB")


def parse_json(data: bytes | str) -> Any:
    """As `json.loads`, but every fault is a ValueError."""
    try:
        return json.loads(data)
    except RecursionError:
        raise ValueError("bad JSON (it is nested too deeply)") from None
    except ValueError as error:
        raise ValueError(f"bad JSON ({error})") from None


def parse_yaml(data: bytes) -> Any:
    """The first document, since `rostopic echo` writes one for each message. Scalars are left as text."""
    import yaml

    # OpenCV's first line is not YAML. The base loader passes over its tags, and builds only text.
    data, loader = data.replace(b"%YAML:", b"#"), getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        _check_yaml_size(yaml.parse(data, loader))
        return next(yaml.load_all(data, loader), None)
    except yaml.YAMLError as error:
        raise ValueError(f"bad YAML ({error})") from None


def _check_yaml_size(events: Iterable[Any]) -> None:
    """Count the values with aliases spelled out, since a few lines of those can stand for billions."""
    import yaml

    count = 0
    sizes: dict[str, int] = {}
    opened: list[tuple[str, int]] = []
    for event in events:
        if isinstance(event, yaml.DocumentEndEvent):
            return
        count += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor or "", count))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = count - start
        if len(opened) > _MOST_YAML_LEVELS:
            raise ValueError("bad YAML (it is nested too deeply)")
        if count > _MOST_YAML_VALUES:
            raise ValueError(
                f"it is over the limit of {_MOST_YAML_VALUES} values, with its aliases spelled out"
            )


def _parse_xml(data: bytes) -> Any:
    from xml.etree import ElementTree

    def contents(node: ElementTree.Element) -> Any:
        return {child.tag: contents(child) for child in node} or (node.text or "").strip()

    try:
        return contents(ElementTree.fromstring(data))
    except ElementTree.ParseError as error:
        raise ValueError(f"bad XML ({error})") from None
    except RecursionError:
        raise ValueError("bad XML (it is nested too deeply)") from None


def as_number(name: str, value: object) -> float:
    try:
        return check_number(name, float(value) if isinstance(value, str) else value)
    except (ValueError, OverflowError):
        raise ValueError(f"{name} must be a finite number, such as 525.0, not {value!r:.40}") from None


def find_numbers(name: str, value: object, count: int | None = None) -> list[float]:
    """From a list, a list of rows, words, or any of these under "data"."""
    value = value.get("data") if isinstance(value, dict) else value
    rows = value.split() if isinstance(value, str) else value if isinstance(value, list) else []
    items = [item for row in rows for item in (row if isinstance(row, list) else [row])]
    if count not in (None, len(items)) or any(isinstance(item, list | dict) for item in items):
        raise ValueError(f"{name} must hold {count or 'only'} numbers")
    return [as_number(f"each entry of {name}", item) for item in items]
