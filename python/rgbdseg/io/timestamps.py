"""When frames were taken: from a folder's timestamps.csv, or from Unix times in their names."""

import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from rgbdseg.io.tables import Row, read_table

TIMESTAMPS_FILE = "timestamps.csv"
_UNIX_TIME = re.compile(r"(?<![0-9])(?:([0-9]{9,10}\.[0-9]+)|(1[0-9]{9})((?:[0-9]{3}){1,3}))(?![0-9])")


def read_timestamps(path: Path, names: Sequence[str]) -> list[float | None]:
    """The seconds of each named frame, from a table with the columns name and timestamp.

    A row may give the file's whole name, or have lost its leading zeros to a spreadsheet.
    """
    rows: dict[str, Row] = {}
    for row in read_table(path, ("name", "timestamp"), text=("name",)):
        if (first := rows.setdefault(row.text["name"], row)).numbers != row.numbers:
            raise ValueError(f"{row} gives {row.text['name']!r} another time than line {first.line} does")
    known = set(names)
    spare = {name: row for name, row in rows.items() if name not in known}
    loose = {_number(name): row for name, row in spare.items()}
    for name, row in spare.items():
        loose.setdefault(_number(PureWindowsPath(name).stem), row)
    found = [rows.get(name) or loose.get(_number(name)) for name in names]
    if rows and not any(found):
        raise ValueError(f"{path} names none of the frames: give names such as {names[0]!r}")
    return [row.numbers["timestamp"] if row else None for row in found]


def time_in_name(stem: str) -> float | None:
    """A Unix time, as seconds with a fraction or as whole milli-, micro- or nanoseconds.

    >>> time_in_name("rgb_1700000000250")
    1700000000.25
    """
    found = _UNIX_TIME.search(stem)
    return None if found is None else float(found[1] or f"{found[2]}.{found[3]}")


def _number(name: str) -> str:
    return name.lstrip("0") or "0" if name.isdecimal() else name
