"""What clicks do in one tab: the selection, and the tools that correct a frame."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from rgbdseg._base.arrays import Mask
from rgbdseg.results.conduction import Pixel
from rgbdseg.results.segmentation import Segmentation
from rgbdseg.review.desk import Desk, Draft, Version

_NEAR = 0.008  # of the frame's longer side: a click this near to an earlier one is the same place


class Tool(NamedTuple):
    key: str
    icon: str
    hints: tuple[str, ...]  # before the first click, and after it; "{}" is the kind of thing shown


TOOLS = {
    "Select": Tool("v", "near_me", ("Click to select, and hold Shift to select more. The wheel zooms.",)),
    "Merge": Tool("m", "merge", ("Click the {} whose id is to stay.", "Now click the {} to join to it.")),
    "Split": Tool(
        "s", "call_split", ("Click inside one part of the {} to split.", "Now click inside the other part.")
    ),
    "Remove": Tool("r", "delete_outline", ("Click each {} that is not one.",)),
    "Add": Tool("a", "add_circle_outline", ("Click the middle of what was missed.",)),
    "Draw": Tool(
        "d",
        "polyline",
        (
            "Click along an outline, to add it or to replace what it covers.",
            "Go on, and end with a click on the first point.",
        ),
    ),
    "SAM": Tool(
        "o",
        "auto_fix_high",
        ("Click a thing, and SAM 2 outlines it. Click the same place again for another outline.",),
    ),
}


@dataclass
class Hand:
    """With `by_plant`, a click means the whole plant. The `selection` always holds ids of objects."""

    desk: Desk
    draft: Draft
    tool: str = "Select"
    by_plant: bool = False
    selection: list[int] = field(default_factory=list)
    clicks: list[Pixel] = field(default_factory=list)  # of a correction that is not finished
    _offer: tuple[Pixel, Sequence[Mask], Version] | None = None  # SAM's click, its masks, and what came of it

    @property
    def result(self) -> Segmentation:
        return self.draft.current.result

    @property
    def noun(self) -> str:
        return "plant" if self.by_plant else "leaf" if self.result.of_leaves else "object"

    @property
    def hint(self) -> str:
        return TOOLS[self.tool].hints[-bool(self.clicks)].format(self.noun)

    def take(self, tool: str) -> None:
        self.tool, self.clicks = tool, []

    def cancel(self) -> None:
        """Give up an unfinished correction, or else put down the tool."""
        self.take(self.tool if self.clicks else "Select")
        self.selection = []

    def forget_what_is_gone(self) -> None:
        is_object = self.result.is_object
        self.selection = [id for id in self.selection if id < is_object.size and is_object[id]]

    def select(self, ids: Sequence[int], *, adding: bool = False) -> None:
        """When `adding`, what is selected already is let go."""
        if adding and set(ids) <= set(self.selection):
            self.selection = [id for id in self.selection if id not in ids]
        else:
            self.selection = list(dict.fromkeys([*self.selection, *ids] if adding else ids))

    def ids_at(self, pixel: Pixel) -> list[int]:
        """The object at a pixel, followed `by_plant` by the other leaves of its plant."""
        id = int(self.result.objects[pixel[::-1]])
        if id and self.by_plant:
            return list(dict.fromkeys([id, *self.leaves_of(int(self.result.plant_of[id]))]))
        return [id] if id else []

    def rows_of(self, ids: Iterable[int]) -> list[int]:
        """What the table calls these objects: `by_plant` their plants, each once, or else their own ids."""
        return list(dict.fromkeys(int(self.result.plant_of[id]) if self.by_plant else id for id in ids))

    def leaves_of(self, plant: int) -> list[int]:
        return [int(id) for id in np.flatnonzero(self.result.plant_of == plant)]

    def click(self, pixel: Pixel, *, adding: bool = False) -> None:
        """With any tool but SAM. A ValueError tells the user why nothing happened."""
        ids = self.ids_at(pixel)
        if self.tool == "Select":
            self.select(ids, adding=adding)
        elif self.tool == "Draw":
            self._draw(pixel)
        elif self.tool == "Add":
            if ids:
                raise ValueError("That is found already. Draw or SAM gives it a new outline.")
            self._correct(lambda result: result.add(pixel), pixel)
        elif not ids:
            raise ValueError(f"There is no {self.noun} there.")
        elif self.tool == "Remove":
            self.remove(ids)
        elif not self.clicks:
            self.clicks, self.selection = [pixel], ids
        else:
            first = self.clicks.pop()
            if (set(ids) == set(self.ids_at(first))) == (self.tool == "Merge"):
                wanted = "a different" if self.tool == "Merge" else "the same"
                raise ValueError(f"The second click must be on {wanted} {self.noun}. Begin again.")
            if self.tool == "Merge":
                self.merge([*self.ids_at(first), *ids])
            else:
                self._correct(lambda result: self._split(result, first, pixel), first, pixel)

    def merge(self, ids: Sequence[int]) -> None:
        if self.by_plant:
            self.move_to_plant(ids, int(self.result.plant_of[ids[0]]))
        else:
            self.selection = [ids[0]]
            self.desk.correct(self.draft, lambda result: result.merge(ids))

    def remove(self, ids: Sequence[int]) -> None:
        if ids:
            self.desk.correct(self.draft, lambda result: result.remove(ids))

    def move_to_plant(self, ids: Sequence[int], plant: int | None) -> None:
        """None is a new plant."""
        self.selection = list(ids)
        number = self.desk.new_plant(self.result) if plant is None else plant
        self.desk.correct(self.draft, lambda result: result.regroup(ids, number))

    def offer(self, pixel: Pixel, masks: Sequence[Mask]) -> None:
        """Take the first of the outlines for a click, and keep the others for `offer_next`."""
        if not masks:
            raise ValueError("SAM 2 found no outline there.")
        self._correct(lambda result: result.paint(masks[0]), pixel)
        self._offer = pixel, masks, self.draft.current

    def offer_next(self, pixel: Pixel) -> bool:
        """If this click repeats the one that gave the last correction, try its next outline instead."""
        if not (
            self._offer and self._offer[2] is self.draft.current and self._is_near(pixel, self._offer[0])
        ):
            return False
        first, masks, _ = self._offer
        self.desk.undo(self.draft)
        self.offer(first, [*masks[1:], masks[0]])
        return True

    def _split(self, result: Segmentation, first: Pixel, second: Pixel) -> Segmentation:
        if not self.by_plant:
            return result.split(first, second)
        plant = result.plant_of[result.labels[first[::-1]]]
        if result.labels[first[::-1]] == result.labels[second[::-1]]:
            result = result.split(first, second)
        staying, leaving = (int(result.labels[y, x]) for x, y in (first, second))
        rows, columns = np.nonzero((result.plant_of == plant)[result.labels])
        nearer = np.hypot(columns - first[0], rows - first[1]) - np.hypot(
            columns - second[0], rows - second[1]
        )
        moved = {*np.flatnonzero(np.bincount(result.labels[rows, columns], nearer) > 0).tolist(), leaving}
        return result.regroup([staying], int(plant)).regroup(moved - {staying}, self.desk.new_plant(result))

    def _draw(self, pixel: Pixel) -> None:
        if len(self.clicks) < 3 or not self._is_near(pixel, self.clicks[0]):
            self.clicks.append(pixel)
            return
        corners, self.clicks = self.clicks, []
        mask = cv2.fillPoly(np.zeros(self.result.frame.shape, np.uint8), [np.array(corners, np.int32)], 1)
        self._correct(lambda result: result.paint(mask), corners[0])

    def _correct(self, correction: Callable[[Segmentation], Segmentation], *shown: Pixel) -> None:
        """What lies at the `shown` pixels is then selected."""
        self.desk.correct(self.draft, correction)
        self.select([id for pixel in shown for id in self.ids_at(pixel)])

    def _is_near(self, one: Pixel, other: Pixel) -> bool:
        return bool(np.hypot(*np.subtract(one, other)) <= max(_NEAR * max(self.result.frame.shape), 2))
