"""What a batch knows of its plants beyond their pictures: the series, the days, the pots and their names."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rgbdseg.geometry.pots import PotGrid
from rgbdseg.io.dates import DAY_SECONDS
from rgbdseg.io.folders import FrameFiles
from rgbdseg.io.plant_names import NO_NAMES, PlantNames


class Visit(NamedTuple):
    """When a picture was taken, and of which series."""

    series: str = ""
    date: str | None = None
    day: float | None = None


@dataclass(frozen=True)
class Experiment:
    """`visits` are by the names of the frames. `start` is the date that days count from, if they do."""

    visits: Mapping[str, Visit]
    start: str | None = None
    tracked: bool = False
    grid: PotGrid | None = None
    names: PlantNames = NO_NAMES

    @classmethod
    def of(
        cls, frames: Sequence[FrameFiles], *, tracked: bool, grid: PotGrid | None, names: PlantNames
    ) -> Experiment:
        """A day number in a name stands. Otherwise days count from the first picture of all."""
        times = [files.timestamp for files in frames if files.timestamp is not None and files.day is None]
        dates = [files.date for files in frames if files.date]
        has_hours = any(date.timestamp() % DAY_SECONDS for date in dates)
        first, form = min(times, default=0), "%Y-%m-%d %H:%M:%S" if has_hours else "%Y-%m-%d"

        def visit(files: FrameFiles) -> Visit:
            since = None if files.timestamp is None else (files.timestamp - first) / DAY_SECONDS
            date = files.date.strftime(form) if files.date else None
            return Visit(files.series, date, since if files.day is None else files.day)

        start = f"{min(dates):%Y-%m-%d}" if dates and times else None
        return cls({files.name: visit(files) for files in frames}, start, tracked, grid, names)

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any] | None) -> Experiment:
        """The inverse of `fields`. A batch of version 0.1.0 has none."""
        if fields is None:
            return cls({})
        try:
            cells = {(series, plant): tuple(own) for series, plant, *own in fields["names"]}
            return cls(
                {name: Visit(*visit) for name, visit in fields["visits"].items()}, fields["start"],
                fields["tracked"], fields["grid"] and PotGrid(*fields["grid"]),
                PlantNames(tuple(fields["columns"]), cells),
            )  # fmt: skip
        except (KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"the batch's experiment is damaged: {error!r}") from None

    def fields(self) -> dict[str, Any]:
        """For batch.json, so that a correction can refresh the tables and the plots."""
        return {
            "tracked": self.tracked,
            "grid": self.grid and [self.grid.rows, self.grid.columns],
            "start": self.start,
            "visits": self.visits,
            "columns": self.names.columns,
            "names": [[*key, *own] for key, own in self.names.cells.items()],
        }

    def columns(self, taken: Iterable[str]) -> list[str]:
        """Those that a table with the `taken` ones gains. A user's name that is in use gets a prefix."""
        ours = [*Visit._fields, "checked", *(["position"] if self.grid else [])]
        used = {*taken, *ours}
        for name in self.names.columns:
            while name in used:
                name = f"user_{name}"
            ours.append(name)
            used.add(name)
        return ours

    def cells(self, frame: str, plant: int, *, checked: bool) -> list[object]:
        visit = self.visit(frame)
        position = [self.grid.position(plant)] if self.grid else []
        return [*visit, checked, *position, *self.names.of(visit.series, plant)]

    def visit(self, frame: str) -> Visit:
        return self.visits.get(frame, Visit())
