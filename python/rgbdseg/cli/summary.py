"""What the commands say about a folder: what was found, how it was read, and what looks wrong."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median

from rgbdseg._base.sequences import spread
from rgbdseg.cli.report import describe_unit, printable
from rgbdseg.evaluation.inspection import Reading, inspect_frame
from rgbdseg.io.dates import DAY_SECONDS
from rgbdseg.io.folders import FrameFiles, Listing
from rgbdseg.io.layout.dating import in_series

FRAMES_READ_BY_RUNS = 4
_MOST_LINES, _BURST_SECONDS = 8, 600


def read_some(frames: Sequence[FrameFiles], most: int, *, with_labels: bool) -> list[Reading]:
    return [inspect_frame(files, with_labels=with_labels) for files in spread(frames, most)]


def summarise(frames: Listing, *, with_labels: bool = False, with_series: bool = False) -> str:
    """For a run, which reads only a few frames for it and reports bad frames itself."""
    text = describe_folder(frames, read_some(frames, FRAMES_READ_BY_RUNS, with_labels=with_labels))
    counts = Counter(files.series for files in frames)
    if with_series and len(counts) > 1:
        named = (f"{name or 'the rest'} ({_count(count, 'frame')})" for name, count in counts.items())
        text += "\n" + printable(
            f"series: {len(counts)}, each with its own plants: {', '.join(_capped(named))}"
        )
    if with_series and (burst := _first_burst(frames)):
        text += "\n" + printable(
            f"warning: {burst[0].name!r} and {burst[1].name!r} were taken minutes apart, and count as "
            "the same plants: if they show two trays, give each tray its own subfolder"
        )
    return text


def _first_burst(frames: Listing) -> tuple[FrameFiles, FrameFiles] | None:
    """Two pictures of one visit, in a series whose visits are days apart."""
    timed = [files for files in in_series(frames) if files.timestamp is not None]
    gaps = [
        (abs((b.timestamp or 0) - (a.timestamp or 0)), a, b)
        for a, b in pairwise(timed)
        if a.series == b.series
    ]
    bursts = [(a, b) for gap, a, b in gaps if gap < _BURST_SECONDS]
    return bursts[0] if bursts and any(gap > 0.75 * DAY_SECONDS for gap, *_ in gaps) else None


def describe_folder(frames: Listing, readings: Sequence[Reading]) -> str:
    read = [reading for reading in readings if reading.error is None]
    lines = [*_files(frames), *_capped(_left_out(frames)), *_measures(frames, read)]
    lines += _capped(f"warning: {text}" for text in frames.notes.warnings)
    lines += (f"warning: {text}" for text in _doubts(frames, read))
    return "\n".join(map(printable, lines))


def _files(frames: Listing) -> Iterator[str]:
    scenes = len({files.scene for files in frames})
    paired = [files for files in frames if files.depth is not None and files.depth.exists()]
    example = paired[0].origin if paired else frames[0].color
    text = _count(len(frames), "frame") + (f" in {scenes} scenes" if scenes > 1 else "")
    if paired:
        text += f", {len(paired)} paired with depth"
    yield f"input: {text}, such as {example}" if len(frames) > 1 else f"input: {example}"
    if labelled := [files.labels for files in frames if files.labels is not None and files.labels.exists()]:
        yield f"labels: for {_count(len(labelled), 'frame')}, such as {labelled[0]}"
    if posed := sum(files.pose is not None for files in frames):
        yield f"poses: for {_count(posed, 'frame')}"
    if times := [files.timestamp for files in frames if files.timestamp is not None]:
        span = max(times) - min(times)
        length = f"{round(span, 3):g} s" if span < DAY_SECONDS else f"{round(span / DAY_SECONDS, 1):g} days"
        dates = [f"{files.date:%Y-%m-%d}" for files in frames if files.date and span >= DAY_SECONDS]
        ends = f", from {min(dates)} to {max(dates)}" if dates else ""
        yield f"times: for {_count(len(times), 'frame')}, over {length}{ends}"


def _left_out(frames: Listing) -> Iterator[str]:
    for reason, paths in frames.notes.left_out.items():
        yield f"left out: {_count(len(paths), 'file')}, {reason}: {_some(paths)}"


def _measures(frames: Listing, read: Sequence[Reading]) -> Iterator[str]:
    if not read:
        return
    sizes = ", ".join(dict.fromkeys(f"{width}x{height}" for width, height in (one.size for one in read)))
    if lengths := [one.focal_length for one in read if one.focal_length is not None]:
        sources = list(dict.fromkeys(files.camera_file for files in frames if files.camera_file))
        origin = f", from {_some(sources)}" if sources else ""
        yield f"camera: {sizes}, focal length {_span(lengths)} px{origin}"
    else:
        yield f"camera: {sizes}, no camera found, so a typical field of view is assumed"
    if frames[0].mm_per_pixel:
        yield f"scale: {frames[0].mm_per_pixel:g} mm a pixel"
    if not (with_depth := [one for one in read if one.depth_scale is not None]):
        yield "depth: none, so only colour is used"
        return
    text = " or ".join(dict.fromkeys(describe_unit(one.depth_scale or 0) for one in with_depth))
    if depths := [one.depths for one in with_depth if one.depths is not None]:
        least, middle, greatest = zip(*depths, strict=True)
        text += f", range {min(least):.2f} to {max(greatest):.2f} m, median {median(middle):.3f} m"
    sample = f" (in {len(read)} of the {len(frames)} frames)" if len(read) < len(frames) else ""
    yield f"depth: {text}, {fmean(one.valid for one in with_depth):.1%} valid{sample}"


def _doubts(frames: Listing, read: Sequence[Reading]) -> Iterator[str]:
    if lacking := [files.color for files in frames if files.depth is not None and not files.depth.exists()]:
        yield f"{len(lacking)} of {len(frames)} frames have no depth map and will fail: {_some(lacking)}"
    blind = [one for one in read if one.depths is not None and one.focal_length is None]
    if blind and not frames[0].mm_per_pixel:
        yield f"no camera for {_share(blind, read, frames)}, so nothing is measured in metres: give --camera"
    by_kind = defaultdict(list)
    for reading in read:
        for kind in reading.doubts:
            by_kind[kind].append(reading)
    for kind, found in by_kind.items():
        if kind != "alignment" or 4 * len(found) > len(read):  # a lone misfit among many is chance
            which = f"{_share(found, read, frames)}, such as {found[0].files.name!r}: "
            yield (which if len(frames) > 1 else "") + found[0].doubts[kind]


def _share(some: Sequence[Reading], read: Sequence[Reading], frames: Listing) -> str:
    return f"{len(some)} of {_count(len(read), 'frame')}{' read' if len(read) < len(frames) else ''}"


def _capped(lines: Iterable[str]) -> list[str]:
    kept = list(lines)
    return kept if len(kept) <= _MOST_LINES else [*kept[:_MOST_LINES], f"and {len(kept) - _MOST_LINES} more"]


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _some(paths: Sequence[Path]) -> str:
    return f"{paths[0]}{f' and {len(paths) - 1} more' if paths[1:] else ''}"


def _span(values: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(f"{value:g}" for value in (min(values), max(values))))
