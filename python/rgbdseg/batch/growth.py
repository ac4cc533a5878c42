"""The two pictures of a batch of leaves: each plant's growth, and which plant has which id."""

from __future__ import annotations

import csv
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rgbdseg._base.sequences import spread
from rgbdseg.batch.experiment import Experiment
from rgbdseg.batch.plots import Curve, draw_curves, draw_sheet
from rgbdseg.results.inventory import GROWTH_FILE, PLANTS_PICTURE

_MOST_PICTURES, _MOST_GROUPS = 100, 10
_LEAST_DAYS = 0.01  # a shorter run is a video


class _Sighting(NamedTuple):
    frame: str
    checked: bool
    pixels: float
    square_cm: float  # NaN if it is not known


class Growth:
    """Gathers the frames' tables of plants. `folder_of` gives the folder of a frame's result."""

    def __init__(self, experiment: Experiment, folder_of: Callable[[str], Path]) -> None:
        self._experiment, self._folder_of = experiment, folder_of
        self._frames: dict[str, list[str]] = defaultdict(list)  # by series
        self._plants: dict[tuple[str, int], list[_Sighting]] = defaultdict(list)
        self._totals = False

    def add(self, frame: str, table: bytes, *, checked: bool) -> None:
        """Frames come in the order of their days."""
        series = self._experiment.visit(frame).series
        self._frames[series].append(frame)
        areas = np.array(list(_areas(table))).reshape(-1, 3)
        if not self._experiment.tracked and areas.size:  # ids then belong to one frame
            self._totals |= len(areas) > 1
            areas = np.array([[1, *areas[:, 1:].sum(axis=0)]])
        for plant, pixels, metres in areas.tolist():
            self._plants[series, int(plant)].append(_Sighting(frame, checked, pixels, 1e4 * metres))

    def pictures(self) -> dict[str, bytes]:
        return {GROWTH_FILE: self._plot(), PLANTS_PICTURE: draw_sheet(list(self._last_pictures()))}

    def _plot(self) -> bytes:
        experiment = self._experiment
        days = {frame: experiment.visit(frame).day for frames in self._frames.values() for frame in frames}
        places = {frame: day for frame, day in days.items() if day is not None}
        has_days = len(places) == len(days) > 0 and max(places.values()) - min(places.values()) > _LEAST_DAYS
        if not has_days:
            places = {frame: n for frames in self._frames.values() for n, frame in enumerate(frames, 1)}
        known = [np.isfinite(one.square_cm) for own in self._plants.values() for one in own]
        is_metric = 2 * sum(known) > len(known)
        order = {series: number for number, series in enumerate(self._frames)}
        group_at = self._grouping_column()
        curves = []
        for series, plant in sorted(self._plants, key=lambda key: (order[key[0]], key[1])):
            own, names = self._plants[series, plant], self._names(series, plant)
            points = [(places[one.frame], one.square_cm if is_metric else one.pixels) for one in own]
            curves.append(
                Curve(
                    self._title(series, plant), " · ".join(filter(None, names)),
                    "" if group_at is None else names[group_at], np.array(points, float),
                    np.array([one.checked for one in own]),
                )
            )  # fmt: skip
        since = f"days since {experiment.start}" if experiment.start else "day"
        return draw_curves(
            curves,
            across=since if has_days else "picture",
            up="leaf area in sight (cm²)" if is_metric else "leaf area in sight (pixels)",
            note="Each picture's plants are summed: --track gives a curve for each." if self._totals else "",
            # Pictures with no dates, tracking or series may have nothing to do with each other.
            joined=has_days or experiment.tracked or len(self._frames) > 1,
            columns=experiment.grid.columns if experiment.grid else None,
        )

    def _names(self, series: str, plant: int) -> tuple[str, ...]:
        return self._experiment.names.of(series, 0 if self._totals else plant)

    def _title(self, series: str, plant: int) -> str:
        position = self._experiment.grid and self._experiment.grid.position(plant)
        own = "all plants" if self._totals else f"plant {plant}" + (f" ({position})" if position else "")
        return f"{series}: {own}" if len(self._frames) > 1 else own

    def _grouping_column(self) -> int | None:
        """The user's column to colour by: a treatment, or else the first whose values plants share."""
        columns, rows = self._experiment.names.columns, [self._names(*key) for key in self._plants]
        shared = [
            at
            for at in range(len(columns))
            if 1 < len({row[at] for row in rows}) <= min(_MOST_GROUPS, len(rows) - 1)
        ]
        return min(shared, key=lambda at: "treatment" not in columns[at].casefold(), default=None)

    def _last_pictures(self) -> Iterator[tuple[str, Path]]:
        for frames in spread(list(self._frames.values()), _MOST_PICTURES):
            paths = ((frame, self._folder_of(frame) / PLANTS_PICTURE) for frame in reversed(frames))
            if found := next(((frame, path) for frame, path in paths if path.is_file()), None):
                yield found


def _areas(table: bytes) -> Iterator[tuple[int, float, float]]:
    """Each plant's id, pixels and square metres. The user may have edited the table."""
    for row in csv.DictReader(table.decode(errors="replace").splitlines()):
        try:
            yield int(row["plant_id"]), float(row["area_px"]), float(row["area_m2"] or "nan")
        except (KeyError, TypeError, ValueError):
            continue
