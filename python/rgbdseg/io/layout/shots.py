"""The colour image and depth map of each frame in a scene."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rgbdseg.io import tum
from rgbdseg.io.layout import pairing
from rgbdseg.io.layout.contents import holds_distances
from rgbdseg.io.layout.names import ROLE_WORDS, Role, Words, frame_name, natural_order, without
from rgbdseg.io.layout.scanning import SceneFiles, Series
from rgbdseg.io.layout.walking import Entry
from rgbdseg.io.timestamps import time_in_name

_REGISTERED = {"aligned", "align", "registered", "transformed"}


@dataclass
class Notes:
    """What a user should know about how a folder was read. `left_out` gives the files by the reason.

    `unclear_date` is the warning, if any, about a name whose day and month could be swapped.
    """

    left_out: dict[str, list[Path]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    unclear_date: str | None = None

    def leave_out(self, reason: str, entries: Sequence[Entry]) -> None:
        if entries:
            self.left_out.setdefault(reason, []).extend(entry.path for entry in entries)

    def pass_over(self, series: Series) -> None:
        self.leave_out(f"not used in {series.folder}", series.entries)

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)


@dataclass(frozen=True)
class Shot:
    """`first` is the colour image, or a file that is a whole frame by itself."""

    name: str
    first: Entry
    depth: Path | None = None
    time: float | None = None


def choose_scenes(scenes: dict[Words, SceneFiles], notes: Notes) -> dict[Words, SceneFiles]:
    """The folder's own frames if it has any, or else those of its subfolders, in natural order."""
    for scene in scenes.values():
        _adopt_colors(scene)
    best = max(map(_evidence, scenes.values()))
    chosen = [parts for parts, scene in scenes.items() if _evidence(scene) >= max(min(best, 2), 1)]
    if () in chosen:
        whole = _evidence(scenes[()]) == best or any(series.sure for series in scenes[()].of(Role.COLOR))
        chosen = [()] if whole else [parts for parts in chosen if parts]
    chosen.sort(key=lambda parts: [natural_order(part) for part in parts])
    for parts in scenes.keys() - chosen:
        for series in scenes[parts].of(Role.COLOR) + scenes[parts].of(Role.DEPTH):
            notes.pass_over(series)
    return {parts: scenes[parts] for parts in chosen}


def find_shots(scene: SceneFiles, lists: Sequence[Path], notes: Notes) -> list[Shot]:
    """In order. `lists` are the scene's rgb.txt and depth.txt, if it has them."""
    colors, depths = scene.of(Role.COLOR), scene.of(Role.DEPTH)
    for series in scene.of(Role.OTHER):
        notes.pass_over(series)
    if not colors:
        depths = [series for series in depths if series.entries]
        return _named(_best(depths, notes))
    color = _best(colors, notes)
    for series in [series for series in depths if _shows_depth_only(series)]:
        notes.leave_out(f"pictures in {series.folder} that hold no distances", series.entries)
        depths.remove(series)
    shots = _named(color)
    firsts = [shot.first for shot in shots]
    listed = {path: time for listing in lists for path, time in tum.read_list(listing).items()}
    times = [listed.get(entry.path) if listed else time_in_name(entry.stem) for entry in firsts]
    partners = {series: _partners(firsts, times, series, listed) for series in depths}
    if not any(partners.values()):
        return _without_depth(shots, times, depths, notes)

    depth = _best([series for series in depths if partners[series]], notes)
    for series in depths:
        if not partners[series]:
            notes.pass_over(series)
    paired = []
    for index, (shot, time) in enumerate(zip(shots, times, strict=True)):
        if index in partners[depth]:
            paired.append(Shot(shot.name, shot.first, _one_depth(partners[depth][index]), time))
        elif time is not None or listed:
            notes.leave_out(f"no depth map within {pairing.MOST_SECONDS_APART * 1000:g} ms", [shot.first])
        elif color.sure or color.named_by:
            paired.append(Shot(shot.name, shot.first, _expected(depth, shot.name), time))
        else:
            notes.leave_out("no depth map of that name", [shot.first])
    used = {shot.depth for shot in paired}
    notes.leave_out("paired with no colour image", [one for one in depth.entries if one.path not in used])
    timed = all(shot.time is not None for shot in paired)
    return sorted(paired, key=lambda shot: shot.time or 0) if timed and listed else paired


def _evidence(scene: SceneFiles) -> int:
    """3 for colour with depth, 2 if a name says colour or depth, 1 for other images, 0 for none."""
    colors, depths = ([one for one in scene.of(role) if one.entries] for role in (Role.COLOR, Role.DEPTH))
    if colors and any(series.sure or series.entries[0].suffix != ".ply" for series in depths):
        return 3
    return 2 if any(series.sure for series in colors + depths) else int(bool(colors or depths))


def _adopt_colors(scene: SceneFiles) -> None:
    """Beside depth/, a folder of any name, such as left/, is the colour if its files pair with the depth."""
    depths = [entry for series in scene.of(Role.DEPTH) if series.sure for entry in series.entries]
    if depths and not scene.of(Role.COLOR):
        for child in scene.children:
            for series in [] if child.of(Role.DEPTH) else child.of(Role.COLOR):
                if pairing.pair_loosely(series.entries, depths):
                    child.all_series.remove(series)
                    series.named_by = series.named_by or ("image",)
                    scene.all_series.append(series)


def _best(all_series: Sequence[Series], notes: Notes) -> Series:
    """The one that is most plainly named. Two with an equal claim are two readings."""

    def rank(series: Series) -> tuple[bool, bool, bool]:
        usable = series.role is not Role.DEPTH or holds_distances(series.entries[0].path)
        plain = not without(series.named_by, ROLE_WORDS) or bool(_REGISTERED.intersection(series.named_by))
        return usable, series.sure, plain

    if len(all_series) == 1:
        return all_series[0]
    best, *others = sorted(all_series, key=rank, reverse=True)
    if rank(best) == rank(others[0]):
        raise pairing.two_readings(f"the {best.role.value}", best, others[0])
    for series in others:
        notes.pass_over(series)
        if rank(series)[:2] == rank(best)[:2]:
            notes.warn(f"the {best.role.value} is read from {best}, and not from {series}")
    return best


def _shows_depth_only(series: Series) -> bool:
    """As in depth_8bit/. What lies in depth/ itself is read, or refused with the cause."""
    qualified = without(series.named_by, {"depth", "depths", "image", "images", "map", "maps"} | _REGISTERED)
    return bool(qualified) and not any(holds_distances(entry.path) for entry in series.entries[:3])


def _named(series: Series) -> list[Shot]:
    shots: dict[str, Shot] = {}
    for entry in series.entries:
        name = entry.stem if series.named_by else frame_name(entry.stem, series.role)
        if (first := shots.setdefault(name, Shot(name, entry)).first) is not entry:
            raise pairing.two_readings(f"frame {name or entry.stem!r}", first.path, entry.path)
    return [shots[name] for name in sorted(shots, key=natural_order)]


def _partners(
    firsts: Sequence[Entry], times: Sequence[float | None], depth: Series, listed: dict[Path, float]
) -> pairing.Partners:
    by_name = {} if listed else pairing.pair_by_name(firsts, depth.entries)
    ours = [(index, time) for index, time in enumerate(times) if time is not None]
    if len(by_name) == len(firsts):
        return by_name
    theirs = [(entry, listed.get(entry.path, time_in_name(entry.stem))) for entry in depth.entries if ours]
    timed = [(entry, time) for entry, time in theirs if time is not None]
    if not timed:
        return by_name or pairing.pair_loosely(firsts, depth.entries)
    pairs = pairing.pair_by_time([time for _, time in ours], [time for _, time in timed])
    return {ours[i][0]: [timed[j][0]] for i, j in pairs.items()} | by_name


def _one_depth(entries: list[Entry]) -> Path:
    if len(entries) > 1:  # as when a picture of the depth was saved beside it
        entries = [entry for entry in entries if holds_distances(entry.path)] or entries
    if len(entries) > 1:
        raise pairing.two_readings("the depth of one frame", entries[0].path, entries[1].path)
    return entries[0].path


def _expected(depth: Series, name: str) -> Path:
    return depth.folder / (f"{name}.png" if depth.named_by else f"{name}_depth.png")


def _without_depth(
    shots: list[Shot], times: Sequence[float | None], depths: Sequence[Series], notes: Notes
) -> list[Shot]:
    meant = [series for series in depths if series.sure]
    if filled := [series for series in meant if series.entries]:
        raise ValueError(
            f"no depth map pairs with a colour image, as {filled[0].entries[0].path} does not with "
            f"{shots[0].first.path}: give the two files of a frame one name or number, or Unix times at most "
            f"{pairing.MOST_SECONDS_APART} s apart"
        )
    for series in depths:
        notes.pass_over(series)
    return [
        Shot(shot.name, shot.first, _expected(meant[0], shot.name) if meant else None, time)
        for shot, time in zip(shots, times, strict=True)
    ]
