"""Which frames show the same plants: those whose names differ only in what tells the time."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from rgbdseg.io.layout.names import vocabulary
from rgbdseg.io.words import words_of

_SUBJECT_WORDS = vocabulary(
    "plant pot tray flat plate well plot bench box rep replicate line genotype accession sample treatment "
    "camera cam view side angle position pos id"
)
_CAMERA_WORDS = vocabulary("img image dsc pxl photo")
_SEPARATORS = re.compile(r"([\s._/-]+)")


def dated_series(rests: Sequence[str], times: Sequence[Hashable]) -> list[str]:
    """From names without their dates. A camera's prefix and running number are dropped too.

    >>> dated_series(["tray1__IMG_0412", "tray2__IMG_0413", "tray1__IMG_0420", "tray2__IMG_0421"], range(4))
    ['tray1', 'tray2', 'tray1', 'tray2']
    """
    parts = [_SEPARATORS.split(tidied(rest)) for rest in rests]
    for rows in _groups(map(len, parts)):
        last = len(parts[rows[0]]) - 1
        for place in range(last, -1, -2):
            values = {parts[row][place] for row in rows}
            if (
                2 * len(values) <= len(rows)
                or len(values) == 1
                or not all(re.search(r"\d", v) for v in values)
            ):
                continue
            if any(_names_a_subject("".join(parts[row][: place + 1])) for row in rows):
                continue
            shots = {(times[row], *parts[row][:place], *parts[row][place + 1 :]) for row in rows}
            if len(shots) == len(rows) or (place == last and len(values) == len(rows)):
                for row in rows:
                    parts[row][place] = ""
    return [tidied("".join(part for part in own if part.lower() not in _CAMERA_WORDS)) for own in parts]


def numbered_series(names: Sequence[str]) -> list[str]:
    """From names with no date. The number with most values is the time, and what precedes it the series.

    >>> numbered_series(["01_000", "01_001", "01_002", "02_000", "02_001", "02_002"])
    ['01', '01', '01', '02', '02', '02']
    """
    parts = [re.split(r"(\d+)", name) for name in names]
    series = list(names)
    for rows in _groups(tuple(own[::2]) for own in parts):
        first = parts[rows[0]]
        places = range(1, len(first), 2)
        counts = {place: len({parts[row][place] for row in rows}) for place in places}
        subjects = [place for place in places if _names_a_subject(first[place - 1])]
        if not (varying := [place for place in places if counts[place] > 1]):
            continue
        time = max(varying, key=lambda place: (place not in subjects, counts[place], place))
        # Series share their times. A number that never repeats runs through one series.
        repeats = counts[time] < len(rows)
        for row in rows:
            own = parts[row]
            kept = [
                "" if at % 2 and (at == time or (at not in subjects and (at > time or not repeats))) else part
                for at, part in enumerate(own)
            ]
            series[row] = tidied("".join(kept))
    return [""] * len(names) if len(set(series)) == len(names) else series


def tidied(name: str) -> str:
    return _SEPARATORS.sub(lambda gap: gap[0][0], name).strip(" ._/-")


def _names_a_subject(text: str) -> bool:
    """Whether its last word is such as "plant" or "tray"."""
    words = [word for word in words_of(text) if not word.isdecimal()]
    numbers = re.findall(r"\d+", re.split(r"[^\W\d_]", text)[-1])
    return bool(words) and words[-1] in _SUBJECT_WORDS and len(numbers) < 2


def _groups(keys: Iterable[Hashable]) -> list[list[int]]:
    rows = defaultdict(list)
    for row, key in enumerate(keys):
        rows[key].append(row)
    return list(rows.values())
