"""The frames under review and their corrections. All tabs share them, and they outlast a tab."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from statistics import fmean
from weakref import WeakValueDictionary

import numpy as np

from rgbdseg._base.caching import cached_property
from rgbdseg.batch.revising import Snapshot, save_checked
from rgbdseg.batch.stored import StoredResult
from rgbdseg.methods import sam
from rgbdseg.results.records import Record
from rgbdseg.results.segmentation import Segmentation

_UNDO_PIXELS, _LEAST_UNDO_STEPS = 100 * 640 * 480, 5
_MOST_IDS = 2**20  # to keep clear of; a larger one is of a damaged index


@dataclass(frozen=True, eq=False)
class Version:
    """A result, with what the page shows of it."""

    result: Segmentation
    cup_diameter: float

    @cached_property
    def records(self) -> dict[int, Record]:
        return {record["id"]: record for record in self.result.measure()}

    @cached_property
    def picks(self) -> list[Record]:
        return self.result.shown_picks(self.cup_diameter)

    @cached_property
    def plants(self) -> list[Record]:
        return self.result.plants()


@dataclass(eq=False)
class Draft:
    """One frame's versions. `saved` is the one that is on disk, as `opened` describes it."""

    number: int
    opened: Snapshot
    saved: Version
    current: Version
    earlier: list[Version] = field(default_factory=list)
    later: list[Version] = field(default_factory=list)

    @cached_property
    def embedding(self) -> sam.Embedding:
        return sam.embed(self.current.result.frame.color)


class Desk:
    """Frames go by their places in `results`. The `watchers` are called after each correction."""

    def __init__(self, results: Sequence[StoredResult]) -> None:
        self.results = results
        self.names = [stored.name.encode(errors="replace").decode() for stored in results]
        self.unsaved: dict[int, Draft] = {}
        self.watchers: list[Callable[[], None]] = []
        self.checked: list[bool] = []
        self.confidences: list[float] = []
        self._drafts: WeakValueDictionary[int, Draft] = WeakValueDictionary()
        self._saving = threading.Lock()
        self._next_id = self._next_plant = 1
        for stored in results:
            saved = stored.inventory()
            self.checked.append(saved.checked)
            self.confidences.append(0)
            with suppress(KeyError, TypeError, AttributeError):  # opening a damaged one names its fault
                index = saved.index
                self.confidences[-1] = fmean(
                    [index["confidence"].get(str(id), 0) for id in index["objects"]] or [0]
                )
                self._next_id = max(self._next_id, min(index["largest_id"], _MOST_IDS) + 1)
                self._next_plant = max(
                    self._next_plant, min(max(index.get("plants", ()), default=0), _MOST_IDS) + 1
                )

    def order(self, *, by_confidence: bool) -> list[int]:
        """That of the batch, or else the least confident first and the checked last."""
        numbers = range(len(self.results))
        return sorted(
            numbers, key=lambda n: (self.checked[n], self.confidences[n]) if by_confidence else (False, n)
        )

    def open(self, number: int) -> Draft:
        draft = self._drafts.get(number)
        if draft is None or not (number in self.unsaved or draft.opened.is_current()):
            opened = Snapshot.take(self.results[number])
            version = Version(opened.stored.load(), opened.cup_diameter)
            draft = self._drafts[number] = Draft(number, opened, version, version)
            self.checked[number] = opened.inventory.checked
        return draft

    def correct(self, draft: Draft, correction: Callable[[Segmentation], Segmentation]) -> None:
        result = draft.current.result
        # In a tracked batch, a new object must not take an id that another frame uses.
        if (spare := self._next_id - result.is_object.size) > 0:
            is_object, confidence = (
                np.pad(result.is_object, (0, spare)),
                np.pad(result.confidence, (0, spare)),
            )
            result = replace(result, is_object=is_object, confidence=confidence)
        result = correction(result)
        self._next_id = result.is_object.size
        steps = max(_UNDO_PIXELS // result.labels.size, _LEAST_UNDO_STEPS)
        draft.earlier, draft.later = [*draft.earlier, draft.current][-steps:], []
        draft.current = replace(draft.current, result=result)
        self.changed(draft)

    def new_plant(self, result: Segmentation) -> int:
        """A number that no plant of the batch has."""
        self._next_plant = max(self._next_plant, int(result.plant_of.max()) + 1) + 1
        return self._next_plant - 1

    def undo(self, draft: Draft) -> None:
        self._step(draft, draft.earlier, draft.later)

    def redo(self, draft: Draft) -> None:
        self._step(draft, draft.later, draft.earlier)

    def discard(self, draft: Draft) -> None:
        """Drop the corrections, and take what is on disk now."""
        draft.current, draft.earlier, draft.later = draft.saved, [], []
        self.unsaved.pop(draft.number, None)
        self.changed(self.open(draft.number))

    def save(self, draft: Draft, *, overwrite: bool = False) -> None:
        """It may run on another thread, so the caller tells of the change, with `changed`."""
        with self._saving:
            version = draft.current
            draft.opened = save_checked(version.result, draft.opened, self.results, overwrite=overwrite)
            draft.saved, self.checked[draft.number] = version, True

    def changed(self, draft: Draft) -> None:
        if draft.current is not draft.saved:
            self.unsaved[draft.number] = self._drafts[draft.number] = draft
        elif self.unsaved.get(draft.number) is draft:
            del self.unsaved[draft.number]
        for watcher in self.watchers:
            watcher()

    def in_use(self, number: int) -> Draft | None:
        """The draft that was opened last, while a tab shows it or it is unsaved."""
        return self._drafts.get(number)

    def _step(self, draft: Draft, source: list[Version], target: list[Version]) -> None:
        if source:
            target.append(draft.current)
            draft.current = source.pop()
            self.changed(draft)
