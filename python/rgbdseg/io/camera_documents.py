"""A camera file of any syntax as plain dicts and lists, which `camera_fields` then searches."""

import re
from pathlib import Path
from typing import Any

from rgbdseg._base.documents import parse_document, parse_json, parse_yaml, read_limited
from rgbdseg.io.array_files import ARCHIVE_SUFFIXES, Archive, read_npy

_MOST_BYTES, _MOST_TEXT_BYTES = 16 * 2**20, 2**18
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_DECIMAL_COMMAS = re.compile(r"[-+]?\d+(,\d+)?([eE][-+]?\d+)?")
_SECTION = re.compile(r"\s*\[([A-Za-z][^\]]*)\]\s*")


def read_camera_document(path: Path) -> Any:
    suffix = path.suffix.lower()
    if suffix in ARCHIVE_SUFFIXES:
        return Archive(path).small_values()
    if suffix == ".npy":
        matrix = read_npy(path)
        if matrix.size > 16:
            raise ValueError(f"it has the shape {matrix.shape}, but a camera matrix is 3x3 or 4x4")
        return matrix.ravel().tolist()
    data = read_limited(path, _MOST_BYTES)
    if suffix in (".json", ".yaml", ".yml", ".xml"):
        return parse_document(path)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeError:
        raise ValueError("it is not UTF-8 text, nor named .npy, .npz or .mat; pickles are not read") from None
    if text.lstrip().startswith("{"):
        return parse_json(text)
    if "distortion_model:" in text or text.startswith("%YAML"):
        return parse_yaml(data)
    if len(text) > _MOST_TEXT_BYTES:
        raise ValueError(f"it is over the limit of {_MOST_TEXT_BYTES // 1024} kB for plain text")
    return _from_text(text)


def _from_text(text: str) -> dict[str, Any]:
    """Each name takes the numbers that follow it, on its own line or on the next ones."""
    document: dict[str, Any] = {}
    values: list[str] = []
    section, names = document, ["matrix"]
    named = [(section, names, values)]
    for line in text.splitlines():
        if heading := _SECTION.fullmatch(line):
            section = document[heading[1]] = {}
            continue
        starts_name = True
        for cell in _cells(line.partition("#")[0]):
            if _NUMBER.fullmatch(cell):
                values.append(cell)
                starts_name = True
            elif starts_name:
                names, values, starts_name = [cell], [], False
                named.append((section, names, values))
            else:
                names.append(cell)
    for section, names, values in named:
        for name, value in _pairs(names, values):
            # A second value under one name, such as another camera's, must not pass unseen.
            (section.setdefault("again", {}) if name in section else section)[name] = value
    return document


def _cells(line: str) -> list[str]:
    """A line of numbers or words. Between semicolons or tabs, a comma is the decimal mark."""
    cells = [cell.strip(' "') for cell in re.split("[;\t]", line.strip()) if cell.strip(' "')]
    if re.search("[;\t]", line) and all(_DECIMAL_COMMAS.fullmatch(cell) for cell in cells if "," in cell):
        line = line.replace(",", ".")
    return re.findall(r"""[^\s,;=:()\[\]"']+""", line)


def _pairs(names: list[str], values: list[str]) -> list[tuple[str, Any]]:
    lowered = [name.lower() for name in names]
    if not values:
        return [(names[0], " ".join(names[1:]))] if names[1:] else []
    if len(names) == len(values) and {"fx", "fy"} <= set(lowered):  # a header over one row
        return list(zip(names, values, strict=True))
    return [(" ".join(names), values if values[1:] else values[0])]
