"""Tables of records as CSV."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Mapping, Sequence


def encode_table(
    columns: Sequence[str], records: Iterable[Mapping[str, object]], *, header: bool = True
) -> bytes:
    """UTF-8. What is unknown is an empty cell."""
    stream = io.StringIO()
    writer = csv.writer(stream)
    if header:
        writer.writerow(_cell("", name) for name in columns)
    writer.writerows([_cell(name, record[name]) for name in columns] for record in records)
    return stream.getvalue().encode(errors="backslashreplace")


def _cell(column: str, value: object) -> object:
    if isinstance(value, float) and column != "timestamp_s":
        return f"{value:.6g}"
    if isinstance(value, list):
        return " ".join(map(str, value))
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"  # or a spreadsheet would run it as a formula
    return value
