"""A user's table of names or treatments, by pot, by plant or by series."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from rgbdseg.geometry.pots import PotGrid
from rgbdseg.io.layout.names import split_words
from rgbdseg.io.tables import TextTable, heading, read_text_table

_POT_KEYS = (("row", "column"), ("row", "col"), ("position",), ("pos",), ("well",), ("pot",), ("potnumber",))
_SERIES_KEYS = ("series", "tray")
_MAP_COLUMN = "name"


@dataclass(frozen=True)
class PlantNames:
    """The cells under `columns`, by series and plant id. None stands for any series, and 0 for any plant."""

    columns: tuple[str, ...]
    cells: dict[tuple[str | None, int], tuple[str, ...]]

    def of(self, series: str, plant: int) -> tuple[str, ...]:
        keys = (series, plant), (None, plant), (series, 0), (None, 0)
        return next((self.cells[key] for key in keys if key in self.cells), ("",) * len(self.columns))


NO_NAMES = PlantNames((), {})


def read_plant_names(path: Path, grid: PotGrid | None, series: Collection[str]) -> PlantNames:
    """From a row for each pot, plant or series, or from a map of the tray. Every cell stays text."""
    series_keys = _SERIES_KEYS if grid else (*_SERIES_KEYS, "plant")
    by_series = [(key,) for key in series_keys]
    # A map's header is the numbers of its columns.
    maps = [tuple(str(number + 1) for number in range(grid.columns))] if grid else []
    keys, table = read_text_table(path, [*_POT_KEYS, ("plantid",), *maps, *by_series])
    if table is None:
        raise ValueError(
            f"{path} must be a CSV file in UTF-8 whose header names a column position (such as A1), or "
            "row and column, or plant_id, or series, and then your own"
        )
    if keys in maps:
        keys, table = ("row", "column"), _listed(table, keys)
    if grid is None and keys in _POT_KEYS:
        raise ValueError(f"{path} names pots: give their rows and columns too, as in --grid 4x6")
    headings = list(map(heading, table.header))
    at_series = next((headings.index(key) for key in series_keys if key in headings), None)
    if at_series is not None and len(series) == 1 == len({row[at_series] for _, row in table.rows}):
        at_series = at_series if keys in by_series else None  # it is only the name of the one tray
    at_keys = [] if keys in by_series else [headings.index(key) for key in keys]
    own = [at for at, name in enumerate(table.header) if name and at not in (*at_keys, at_series)]
    if not own:
        raise ValueError(f"{path} has no column of your own, such as name or treatment")

    cells: dict[tuple[str | None, int], tuple[str, ...]] = {}
    for line, row in table.rows:
        values = tuple(row[at] for at in own)
        try:
            plant = (
                _plant_id([row[at] for at in at_keys], None if keys == ("plantid",) else grid)
                if at_keys
                else 0
            )
            for name in [None] if at_series is None else _meant(row[at_series], series):
                if cells.setdefault((name, plant), values) != values:
                    raise ValueError("an earlier row gives the same plant other names: remove one")
        except ValueError as error:
            raise ValueError(f"{path}, line {line}: {error}") from None
    if not cells:
        cause = f"give series such as {min(series)!r}" if table.rows else "it has only a header"
        raise ValueError(f"{path} names none of the plants: {cause}")
    return PlantNames(tuple(table.header[at] for at in own), cells)


def _listed(tray: TextTable, numbers: tuple[str, ...]) -> TextTable:
    """A map, whose rows begin with their letters, as a list of pots."""
    places = [at for at, name in enumerate(tray.header) if name.isdecimal()]
    letter = max(tray.header.index(numbers[0]) - 1, 0)
    rows = [(line, [row[letter], tray.header[at], row[at]]) for line, row in tray.rows for at in places]
    return TextTable(["row", "column", _MAP_COLUMN], rows)


def _plant_id(cells: list[str], grid: PotGrid | None) -> int:
    text = " ".join(re.sub(r"[.,]0+$", "", cell) for cell in cells).strip()  # a spreadsheet may write 2.0
    if (
        len(cells) == 1
        and re.fullmatch(r"[0-9]{1,9}", text)
        and 1 <= int(text) <= (grid.size if grid else 10**9)
    ):
        return int(text)
    if grid is None:
        raise ValueError(f"{text[:40]!r} is no plant's id: give the number that plants.png shows")
    found = re.fullmatch(r"r?(\d{1,3})(?:\W+|\W*c)(\d{1,3})|([a-z]{1,2})\W*(\d{1,3})", text, re.IGNORECASE)
    if found:
        row = int(found[1]) if found[1] else grid.row_number(found[3])
        if 1 <= row <= grid.rows and 1 <= (column := int(found[2] or found[4])) <= grid.columns:
            return (row - 1) * grid.columns + column
    raise ValueError(
        f"{text[:40]!r} is no pot of a {grid.rows}x{grid.columns} grid: give A1 to "
        f"{grid.position(grid.size)}, or numbers from 1"
    )


def _meant(cell: str, series: Collection[str]) -> Iterator[str | None]:
    """The series with this name, or else those whose names hold its words, as "tray1" holds "1"."""
    if not cell or cell in series:
        yield cell or None
        return
    wanted = split_words(cell)
    for name in series if wanted else ():
        words = split_words(name)
        if any(words[start : start + len(wanted)] == wanted for start in range(len(words))):
            yield name
