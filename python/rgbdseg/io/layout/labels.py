"""Finding the labels of each frame in a scene."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rgbdseg.io.annotations import coco_lists
from rgbdseg.io.layout import pairing
from rgbdseg.io.layout.contents import mentions
from rgbdseg.io.layout.documents import Document
from rgbdseg.io.layout.names import ROLE_WORDS, Role, Words, claim_of, vocabulary, without
from rgbdseg.io.layout.scanning import SceneFiles, Series
from rgbdseg.io.layout.shots import Shot
from rgbdseg.io.layout.walking import Entry

_OF_OBJECTS = vocabulary("instance visib visible")
_OF_CLASSES = vocabulary("semantic class color colour rgb amodal")
_MOST_COCO_FILES = 16


@dataclass(frozen=True)
class LabelFiles:
    """A frame's labels: one file, or with `masks` one for each object. `fault` says why there are none."""

    path: Path | None = None
    masks: tuple[Path, ...] = ()
    fault: str | None = None


def find_labels(scene: SceneFiles, documents: Sequence[Document], shots: Sequence[Shot]) -> list[LabelFiles]:
    """Images of ids or masks come first, then LabelMe's files, then COCO's."""
    all_series = scene.of(Role.LABELS)
    firsts = [shot.first for shot in shots]
    paired = [(series, *_pair(firsts, series)) for series in all_series]
    paired = sorted((one for one in paired if one[1]), key=lambda one: _series_rank(one[0]), reverse=True)
    if len(paired) > 1 and _series_rank(paired[0][0]) == _series_rank(paired[1][0]):
        return [_undecided(paired[0][0], paired[1][0])] * len(shots)
    if paired:
        series, partners, apart = paired[0]
        expected = "{}.png" if series.named_by else "{}_label.png"
        return [
            _chosen(partners[index], apart)
            if index in partners
            else LabelFiles(series.folder / expected.format(shot.name))
            for index, shot in enumerate(shots)
        ]
    texts = [document for document in documents if document.path.suffix.lower() == ".json"]
    drawn = [one for one in texts if one.by_frame and mentions(one.path, "shapes")]
    if len(drawn) > 1:
        return [_undecided(drawn[0].path, drawn[1].path)] * len(shots)
    if drawn:
        return [
            LabelFiles(drawn[0].by_frame.get(index, drawn[0].path.with_name(f"{shot.first.stem}.json")))
            for index, shot in enumerate(shots)
        ]
    sets = [one.path for one in texts if not one.by_frame or len(shots) == 1][:_MOST_COCO_FILES]
    sets = [path for path in sets if mentions(path, "images", "annotations")]
    return [_in_coco(sets, shot.first.path) for shot in shots] if sets else [LabelFiles()] * len(shots)


def _pair(firsts: Sequence[Entry], series: Series) -> tuple[pairing.Partners, bool]:
    """The partners, and whether each is the mask of one object."""
    if whole := pairing.pair_by_name(firsts, series.entries):
        return whole, False
    if apart := pairing.pair_with_parts(firsts, series.entries):
        return apart, True
    return pairing.pair_loosely(firsts, series.entries), False


def _rank(words: Words) -> tuple[bool, bool, int, bool]:
    """Objects before classes, then the plainest name, then "label" before "mask"."""
    extra = without(words, ROLE_WORDS | _OF_OBJECTS)
    masks = "mask" in words or "masks" in words
    return bool(_OF_OBJECTS.intersection(words)), _OF_CLASSES.isdisjoint(words), -len(extra), not masks


def _series_rank(series: Series) -> tuple[object, ...]:
    words = series.named_by or tuple(word for word in series.entries[0].words if claim_of((word,)))
    return series.named_by == ("labels",), series.sure, *_rank(words)


def _chosen(entries: list[Entry], apart: bool) -> LabelFiles:
    if apart:
        return LabelFiles(entries[0].path, tuple(entry.path for entry in entries))
    if len(entries) > 1:
        entries = sorted(entries, key=lambda entry: _rank(entry.words), reverse=True)
        if _rank(entries[0].words) == _rank(entries[1].words):
            return _undecided(entries[0].path, entries[1].path)
    return LabelFiles(entries[0].path)


def _undecided(first: object, second: object) -> LabelFiles:
    return LabelFiles(fault=str(pairing.two_readings("the labels", first, second)))


def _in_coco(sets: Sequence[Path], image: Path) -> LabelFiles:
    try:
        holders = [path for path in sets if coco_lists(path, image)]
    except ValueError as error:
        return LabelFiles(fault=str(error))
    return _undecided(*holders[:2]) if len(holders) > 1 else LabelFiles(next(iter(holders), None))
