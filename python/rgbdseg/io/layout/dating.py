"""The date, day number and series of each frame of a folder, and the order that these give."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from rgbdseg._base.sequences import spread
from rgbdseg.io import dates
from rgbdseg.io.dates import DAY_SECONDS, Mention
from rgbdseg.io.frame_files import FrameFiles
from rgbdseg.io.layout.names import natural_order
from rgbdseg.io.layout.series import dated_series, numbered_series, tidied
from rgbdseg.io.layout.shots import Notes

_EARLIEST_DATE = 10**8  # smaller timestamps count from a start of their own
_EXIF_PROBES = 3


def dated(frames: Sequence[FrameFiles], date_order: str | None, notes: Notes) -> list[FrameFiles]:
    """The frames with their `date`, `day` and `series`. Within a scene, dates set the order."""
    # A recording has its own times, whatever its folder is called.
    names = [files.name if files.timestamp is None else _unscened(files, files.name) for files in frames]
    found = dates.find_dates(names, date_order)
    undated = list(map(dates.blanked, names, found))
    named, days = dates.most_varied(found), dates.find_days(undated)
    times = _times(frames, named, days)
    for files, date, time in zip(frames, named, times, strict=True):
        if date is not None and time is None and notes.unclear_date is None:
            notes.unclear_date = (
                f"{files.name[date.start : date.end]!r} in {files.name!r} can be read as several dates: give "
                f"--date-order (date_order) as one of {', '.join(dates.DATE_ORDERS)}"
            )
            notes.warn(notes.unclear_date)

    rests = [dates.blanked(name, [day]) for name, day in zip(undated, days, strict=True)]
    marks = [
        (time, date and name[date.start : date.end], day and day.seconds)
        for name, time, date, day in zip(names, times, named, days, strict=True)
    ]
    series = _series(frames, rests, marks)
    done = []
    for files, time, date, day, name in zip(frames, times, named, days, series, strict=True):
        seconds = next((one for one in (time, day and day.seconds) if one is not None), None)
        own = replace(
            files, timestamp=seconds, time_is_inferred=files.timestamp is None and seconds is not None,
            date=dates.as_date(time) if time and _EARLIEST_DATE < time < 100 * _EARLIEST_DATE else None,
            day=None if day is None or day.seconds is None else day.seconds / DAY_SECONDS, series=name,
        )  # fmt: skip
        done.append((own, files.name[: date.start] if date else name if time is None else ""))
    return [files for _, scene in groupby(done, key=lambda pair: pair[0].scene) for files in _ordered(scene)]


def in_series(frames: Iterable[FrameFiles]) -> list[FrameFiles]:
    """One series after another, each in the order of its days or times if all its frames have them."""
    ordered: list[FrameFiles] = []
    by_series = sorted(frames, key=lambda files: natural_order(files.series))
    for _, group in groupby(by_series, key=lambda files: files.series):
        own = list(group)
        if all(files.timestamp is not None for files in own):
            own.sort(key=lambda files: files.timestamp or 0)
        if all(files.day is not None for files in own):
            own.sort(key=lambda files: files.day or 0)
        ordered += own
    return ordered


def _times(
    frames: Sequence[FrameFiles], named: Sequence[Mention | None], days: Sequence[Mention | None]
) -> list[float | None]:
    """In seconds. Those that the folder states come first."""
    in_names = [date and date.seconds for date in named]
    is_shared = len(frames) > 1 and len(set(in_names)) == 1  # the date of the experiment, perhaps
    if is_shared and len({day.seconds for day in days if day}) > 1:
        in_names = [None] * len(frames)
    untimed = [files for files in frames if files.timestamp is None]
    has_exif = any(dates.exif_seconds(files.color) for files in spread(untimed, _EXIF_PROBES))
    times = []
    for files, time in zip(frames, in_names, strict=True):
        if files.timestamp is None and has_exif:
            time = dates.with_exif(None if is_shared else time, files.color) or time
        times.append(time if files.timestamp is None else files.timestamp)
    return times


def _series(
    frames: Sequence[FrameFiles], rests: Sequence[str], marks: Sequence[tuple[object, ...]]
) -> list[str]:
    """`rests` are the names with their dates and days blanked, and `marks` say what was blanked."""
    if len({files.scene for files in frames}) == len(frames):  # a folder for each frame
        frames = [replace(files, scene="") for files in frames]
    scenes = [
        tidied(files.scene if files.timestamp is not None else rest[: len(files.scene)])
        for files, rest in zip(frames, rests, strict=True)
    ]
    series = [""] * len(frames)

    def kind(row: int) -> tuple[str, bool]:
        return scenes[row], any(mark is not None for mark in marks[row])

    for (scene, is_dated), group in groupby(sorted(range(len(frames)), key=kind), key=kind):
        rows = list(group)
        own = [_unscened(frames[row], rests[row]) for row in rows]
        found = dated_series(own, [marks[row] for row in rows]) if is_dated else numbered_series(own)
        for row, name in zip(rows, found, strict=True):
            series[row] = "/".join(filter(None, (scene, name)))
    return series


def _unscened(files: FrameFiles, name: str) -> str:
    """A frame's name begins with its scene."""
    return "_" * len(files.scene) + name[len(files.scene) :]


def _ordered(scene: Iterable[tuple[FrameFiles, str]]) -> list[FrameFiles]:
    """Each comes with what stands before its date, which still sorts first."""
    pairs = list(scene)
    if all(files.time_is_inferred for files, _ in pairs):
        pairs.sort(key=lambda pair: (natural_order(pair[1]), pair[0].timestamp))
    return [files for files, _ in pairs]
