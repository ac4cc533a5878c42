"""The timestamps.csv of a folder: a header `name,timestamp`, then each frame's name and time in seconds."""

import csv
from collections.abc import Mapping
from pathlib import Path

from rgbdseg._base.checks import check_number

TIMESTAMPS_FILE = "timestamps.csv"


def read_timestamps(path: Path) -> dict[str, float]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = csv.DictReader(file, restval="", skipinitialspace=True)
        try:
            rows.fieldnames = [heading.strip().lower() for heading in rows.fieldnames or ()]
            return {row["name"].strip(): _seconds(row) for row in rows if any(row.values())}
        except (KeyError, ValueError, csv.Error):
            raise ValueError(
                f"{path} is malformed near line {rows.line_num}: it needs the header name,timestamp and "
                "then rows such as 000001,12.5, with commas between and only numbers as times"
            ) from None


def _seconds(row: Mapping[str | None, str]) -> float:
    if any(row.get(None, ())):  # more cells than headings, as a decimal comma makes
        raise ValueError
    return check_number("a timestamp", float(row["timestamp"]))
