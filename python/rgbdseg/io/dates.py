"""Dates and day numbers in the names of frames, and dates in EXIF.

The names of a folder are read together, since one of them can settle how to read the others.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from rgbdseg.io.headers import read_exif_time

DATE_ORDERS = ("ymd", "dmy", "mdy", "none")
DAY_SECONDS = 86_400
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {word: n for n, name in enumerate(_MONTHS.split(), 1) for word in (name, name[:3])}
_YEAR, _MONTH, _GAP = r"(?:19[89]\d|20\d\d)", f"(?:{'|'.join(_MONTH_NUMBERS)})", r"[-_. ]"
_LONG_TIME = (
    r"(?P<H>\d\d?(?=\D)|\d\d)(?P<mark>[-_.: ]|h|)(?P<M>[0-5]\d)(?:(?P=mark)|m)(?P<S>[0-5]\d)"
    r"(?:[._-]?(?P<fraction>\d{3}|\d{6})(?![-_ ]?\d))?s?"
)
_SHORT_TIME = r"(?P<h>\d\d?(?=[h:])|\d\d)[-_.:h]?(?P<min>[0-5]\d)"
_TIME = rf"(?:(?:{_GAP}{{0,3}}|t| at )(?:{_LONG_TIME}|{_SHORT_TIME})(?:\s?(?P<half>[ap])m(?![a-z]))?z?)?"
# Each form, with the orders in which its three parts may stand. They are compiled only if needed.
_FORMS = [
    (rf"(?i)(?<!\d){form}{_TIME}(?!\d)", orders)
    for form, orders in (
        (rf"(?P<a>{_YEAR})(?P<gap>{_GAP})(?P<b>\d\d?)(?P=gap)(?P<c>\d\d?)(?!\d)", ("ymd",)),
        (rf"(?P<a>{_YEAR})(?P<b>0[1-9]|1[0-2])(?P<c>[0-3]\d)", ("ymd",)),
        (rf"(?P<a>{_YEAR}){_GAP}?(?P<b>{_MONTH}){_GAP}?(?P<c>\d\d?)", ("ymd",)),
        (rf"(?P<a>\d\d?){_GAP}?(?P<b>{_MONTH}){_GAP}?(?P<c>{_YEAR})", ("dmy",)),
        (rf"(?<![a-z])(?P<a>{_MONTH}){_GAP}?(?P<b>\d\d?),?{_GAP}(?P<c>{_YEAR})", ("mdy",)),
        (rf"(?P<a>\d\d?)(?P<gap>{_GAP})(?P<b>\d\d?)(?P=gap)(?P<c>{_YEAR})", ("dmy", "mdy")),
        (rf"(?P<a>[0-3]\d)(?P<b>[0-3]\d)(?P<c>{_YEAR})", ("dmy", "mdy")),
        (r"(?P<a>\d\d)(?P<gap>[-.])(?P<b>\d\d)(?P=gap)(?P<c>\d\d)", ("ymd", "dmy", "mdy")),
    )
]
_ONLY_IF_TOLD = rf"(?i)(?<!\d)(?P<a>\d\d)(?P<gap>_?)(?P<b>\d\d)(?P=gap)(?P<c>\d\d){_TIME}(?!\d)"
_UNIX_TIME = r"(?<!\d)(1[2-9]\d{8})(?:[._]?(\d{3}|\d{6}|\d{9})|\.(\d+))?(?!\d)"

_HOUR = r"(?:[-_ ]?(?:h(?P<h>\d\d?)|(?P<hr>\d\d?)h)(?![a-z\d]))?"
_NUMBER, _START = r"(?P<n>\d{1,4}(?:\.5)?)", r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))"
_DAY_WORD = r"(?:days?|dap|das|dat|dag|dai)"
# Each form, with the days in its unit, and whether it could be something else: a well D3, or 300 dpi.
_DAY_FORMS = (
    (rf"{_START}(?i:{_DAY_WORD}[-_ ]?{_NUMBER}(?!\d){_HOUR})", 1, False),
    (rf"(?i:(?<!\d){_NUMBER}[-_ ]?{_DAY_WORD}(?![a-z]){_HOUR})", 1, False),
    (rf"{_START}(?i:(?:week|wk)[-_ ]?{_NUMBER}(?!\d){_HOUR})", 7, False),
    (rf"(?i:(?<![a-z])d{_NUMBER}(?![a-z\d]){_HOUR})", 1, True),
    (rf"(?i:(?<![a-z\d]){_NUMBER}(?:d|dpi)(?![a-z\d]){_HOUR})", 1, True),
)


class Mention(NamedTuple):
    """What `name[start:end]` says: seconds since 1970 or since day 0, or None if that is ambiguous."""

    start: int
    end: int
    seconds: float | None


def find_dates(names: Sequence[str], order: str | None = None) -> list[list[Mention]]:
    """The dates in each name. Times count as UTC, so that they read as the clock showed them.

    >>> [as_date(date.seconds).isoformat() for (date,) in find_dates(["a_13.03.2024", "a_02.04.2024"])]
    ['2024-03-13T00:00:00+00:00', '2024-04-02T00:00:00+00:00']
    """
    found: list[list[Mention]] = [[] for _ in names]
    if order == "none" or not any(re.search(r"\d{4}|\d\d.\d\d.\d\d", name) for name in names):
        return found
    rest = list(names)
    for form, orders in [*_FORMS, *([(_ONLY_IF_TOLD, (order,))] if order else [])]:
        matches = [(index, match) for index, name in enumerate(rest) for match in re.finditer(form, name)]
        allowed = (order,) if order and order in orders else orders
        for (index, _), mention in zip(matches, _read([m for _, m in matches], allowed), strict=True):
            if mention is not None:
                found[index].append(mention)
                rest[index] = blanked(rest[index], [mention])
    for own, name in zip(found, rest, strict=True):
        for match in re.finditer(_UNIX_TIME, name):
            own.append(Mention(*match.span(), float(f"{match[1]}.{match[2] or match[3] or 0}")))
    return [sorted(own) for own in found]


def find_days(names: Sequence[str]) -> list[Mention | None]:
    """The day number in each name, such as day03, D03 or 12dap."""
    days: list[Mention | None] = [None] * len(names)
    for form, unit, doubtful in _DAY_FORMS:
        found = [[_day(match, unit) for match in re.finditer(form, name)] for name in names]
        chosen = most_varied(found)
        if not doubtful or (all(chosen) and len({day.seconds for day in chosen if day}) > 1):
            days = [old or new for old, new in zip(days, chosen, strict=True)]
    return days


def most_varied(found: Sequence[Sequence[Mention]]) -> list[Mention | None]:
    """One for each name. Where names have several, such as the date of sowing, the one that changes most."""
    counts = [
        len({own[-place].seconds for own in found if len(own) >= place})
        for place in range(1, max(map(len, found), default=0) + 1)
    ]
    place = counts.index(max(counts)) + 1 if counts else 1
    return [own[-min(place, len(own))] if own else None for own in found]


def blanked(name: str, mentions: Sequence[Mention | None]) -> str:
    """The name with underscores in their places."""
    for start, end, _ in filter(None, mentions):
        name = name[:start] + "_" * (end - start) + name[end:]
    return name


def time_of(path: Path) -> float | None:
    """Of a file by itself: the date in its name if that is clear, or else that in its EXIF."""
    (date,) = most_varied(find_dates([path.stem]))
    return with_exif(date and date.seconds, path)


def with_exif(named: float | None, path: Path) -> float | None:
    """EXIF adds the hour to the date in a name, or stands in for one."""
    if (named or 0) % DAY_SECONDS or (taken := exif_seconds(path)) is None:
        return named
    return taken if named is None or 0 <= taken - named < DAY_SECONDS else named


def exif_seconds(path: Path) -> float | None:
    """When the camera says that it took the picture."""
    text = read_exif_time(path).replace(":", "-")
    found = text and re.match(_FORMS[0][0], text)
    (date,) = _read([found], ("ymd",)) if found else [None]
    return date and date.seconds


def as_date(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=seconds)


def _read(matches: Sequence[re.Match[str]], orders: Sequence[str]) -> list[Mention | None]:
    """Matches of one form, in the order that suits them all."""
    readings = {tuple(_midnight(match, order) for match in matches) for order in orders}
    if len(orders) > 1:
        readings = {days for days in readings if None not in days}
    if not readings:
        return [None] * len(matches)
    clocks = [_clock(match) for match in matches]
    if _are_numbering(matches, clocks):
        clocks = [None] * len(matches)
    is_sure = len(readings) == 1 and len(orders) < 3  # three short numbers need not be a date at all
    return [
        None
        if day is None
        else Mention(
            match.start(), match.end("c" if clock is None else 0), day + (clock or 0) if is_sure else None
        )
        for match, day, clock in zip(matches, readings.pop(), clocks, strict=True)
    ]


def _midnight(match: re.Match[str], order: str) -> float | None:
    parts = (_MONTH_NUMBERS.get(part.lower()) or int(part) for part in match.group("a", "b", "c"))
    year, month, day = map(dict(zip(order, parts, strict=True)).__getitem__, "ymd")
    try:
        return datetime(year + 2000 * (year < 100), month, day, tzinfo=timezone.utc).timestamp()
    except ValueError:
        return None


def _clock(match: re.Match[str]) -> float | None:
    """Seconds since midnight."""
    if (hours := int(match["H"] or match["h"] or 24)) > 23:
        return None
    if match["half"]:
        hours = hours % 12 + 12 * (match["half"].lower() == "p")
    seconds = float(f"{match['S'] or 0}.{match['fraction'] or 0}")
    return 3600 * hours + 60 * int(match["M"] or match["min"]) + seconds


def _are_numbering(matches: Sequence[re.Match[str]], clocks: Sequence[float | None]) -> bool:
    """Whether the digits after the dates count things, as _0001 and _0002 do, and are no time of day."""
    alike = defaultdict(list)
    for match, clock in zip(matches, clocks, strict=True):
        if clock is None:
            if re.match(rf"{_GAP}\d{{4}}", match.string[match.end("c") :]):
                return True
        elif match["h"]:
            alike[match.string[: match.end("c")], match.string[match.end() :]].append(clock)
    return any(later - earlier == 60 for own in alike.values() for earlier, later in pairwise(sorted(own)))


def _day(match: re.Match[str], unit: int) -> Mention:
    return Mention(
        *match.span(), float(match["n"]) * unit * DAY_SECONDS + 3600 * int(match["h"] or match["hr"] or 0)
    )
