"""Tables of text, as programs and spreadsheets save them."""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

_DELIMITERS = ",;\t| "
_MOST_TITLE_LINES = 30
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")


@dataclass(frozen=True)
class Row:
    """The cells that were asked for, by their column's name."""

    path: Path
    line: int
    text: dict[str, str]
    numbers: dict[str, float]

    def __str__(self) -> str:
        return f"{self.path}, line {self.line}"


class TextTable(NamedTuple):
    """Each row has the number of its line, and at least as many cells as the header."""

    header: list[str]
    rows: list[tuple[int, list[str]]]


def read_table(path: Path, columns: Sequence[str], *, text: Collection[str] = ()) -> list[Row]:
    """The rows under a header that names `columns`, which hold numbers unless they are in `text`.

    The header decides the delimiter. Its case, spacing and order do not matter, nor do other columns,
    lines above it, empty rows and comments.
    """
    lines = _lines(path)
    start, delimiter, header = _find_header(path, lines, columns)
    places = {name: header.index(heading(name)) for name in columns}
    rows = []
    for number, cells in _split(path, lines, start + 1, delimiter):
        row = Row(path, number, {name: "".join(cells[at : at + 1]) for name, at in places.items()}, {})
        if any(cells[len(header) :]):
            raise ValueError(f"{row} has more cells than the header: is a comma used for decimals too?")
        if all(heading(cell) == heading(name) for name, cell in row.text.items()):
            continue  # the header again, where two files were joined
        if empty := [name for name, cell in row.text.items() if not cell]:
            raise ValueError(f"{row} has nothing in column {empty[0]}: fill it in, or remove the row")
        rows.append(row)
    for name in columns:
        if name not in text:
            _fill_numbers(rows, name)
    return rows


def read_text_table(
    path: Path, choices: Sequence[tuple[str, ...]]
) -> tuple[tuple[str, ...], TextTable | None]:
    """Every cell as text, under a header with the first of these choices of headings that the file has."""
    lines = _lines(path)
    for wanted in choices:
        for start, delimiter, header in _possible_headers(path, lines, _DELIMITERS.strip(" ")):
            if set(wanted) <= set(map(heading, header)) and sum(map(bool, header)) > 1:
                rows = [row for row in _split(path, lines, start + 1, delimiter) if row[1] != header]
                for line, cells in [(start + 1, header), *rows]:
                    if any(cells[len(header) :]):
                        raise ValueError(
                            f"{path}, line {line} has more cells than the header: quote its commas"
                        )
                    if "\N{REPLACEMENT CHARACTER}" in "".join(cells):
                        raise ValueError(f"{path}, line {line} is not UTF-8: save the file as CSV UTF-8")
                return wanted, TextTable(header, [(line, cells + [""] * len(header)) for line, cells in rows])
    return (), None


def read_fields(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and fields, in a table with no header and spaces, commas or semicolons."""
    for number, line in enumerate(_lines(path), 1):
        fields = re.findall(r"[^\s;]+" if ";" in line else r"[^\s,]+", line)
        if fields and not fields[0].startswith("#"):
            yield number, fields


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8-sig", errors="replace").split("\n")


def heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.casefold()).replace("colour", "color")


def _find_header(path: Path, lines: list[str], columns: Sequence[str]) -> tuple[int, str, list[str]]:
    wanted = [heading(name) for name in columns]
    for index, delimiter, cells in _possible_headers(path, lines, _DELIMITERS):
        header = [heading(cell) for cell in cells]
        if set(wanted) <= set(header):
            if twice := [name for name in columns if header.count(heading(name)) > 1]:
                raise ValueError(f"{path}, line {index + 1} has two columns named {twice[0]}: remove one")
            return index, delimiter, header
    raise ValueError(f"{path} must be UTF-8 text with a header that names the columns {','.join(columns)}")


def _possible_headers(path: Path, lines: list[str], delimiters: str) -> Iterator[tuple[int, str, list[str]]]:
    for index, line in enumerate(lines[:_MOST_TITLE_LINES]):
        for delimiter in "" if "\0" in line else delimiters:
            yield index, delimiter, next(_split(path, [line.lstrip("# ")], 0, delimiter), (0, []))[1]


def _split(path: Path, lines: list[str], start: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader((line + "\n" for line in lines[start:]), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and not (cells[0].startswith("#") and (cells[0][1:2] == " " or not any(cells[1:]))):
                yield start + reader.line_num, cells
    except csv.Error as error:
        raise ValueError(f"{path}, line {start + reader.line_num} is no row of a table: {error}") from None


def _fill_numbers(rows: list[Row], name: str) -> None:
    """A comma may stand for the decimal point. Where a column has both, "1,234" could be either number."""
    mixed = all(any(mark in row.text[name] for row in rows) for mark in ".,")
    for row in rows:
        cell = row.text[name]
        try:
            value = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value) or (mixed and _MAYBE_THOUSANDS.fullmatch(cell)):
            raise ValueError(
                f"{row} has {cell[:40]!r} in column {name}: give a plain number, with one kind of decimal "
                "mark and no unit or thousands separator"
            )
        row.numbers[name] = value
