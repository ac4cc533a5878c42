"""Sorting a folder's files into scenes, and each scene's images by their role."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

from rgbdseg.io.images import IMAGE_SUFFIXES
from rgbdseg.io.layout.contents import holds_distances, holds_matrices
from rgbdseg.io.layout.names import (
    CAMERA_WORDS,
    METADATA_WORDS,
    POSE_WORDS,
    Claim,
    Role,
    Words,
    claim_of,
    without,
)
from rgbdseg.io.layout.walking import MAYBE_COLOR, Entry, Place, walk

BUNDLE_SUFFIXES = (".npz", ".pcd", ".ply")
DOCUMENT_SUFFIXES = (".json", ".yaml", ".yml", ".xml", ".txt", ".csv", ".tsv", ".mat", ".log", ".intr")
_IMAGE_SUFFIXES = {*IMAGE_SUFFIXES, *BUNDLE_SUFFIXES, ".raw"}
_GREY = (("gray",), ("grey",), ("image",))  # in such a folder, 16 bits of grey are still a photograph


@dataclass(eq=False)
class Series:
    """The images of one role in one folder. `named_by` is the folder's name, if that gives the role."""

    folder: Path
    role: Role
    sure: bool
    named_by: Words
    entries: list[Entry] = field(default_factory=list)

    def __str__(self) -> str:
        return str(self.folder if self.named_by else self.entries[0].path)


@dataclass(eq=False)
class SceneFiles:
    """The files that may belong together: those of one folder, and of its color/, depth/ and so on."""

    all_series: list[Series] = field(default_factory=list)
    documents: list[Entry] = field(default_factory=list)
    children: list[SceneFiles] = field(default_factory=list)

    def of(self, role: Role) -> list[Series]:
        return [series for series in self.all_series if series.role is role]


def scan(root: Path, ignore: Collection[str] = ()) -> dict[Words, SceneFiles]:
    """By the path from `root`, less the folders that name a role. `ignore` holds patterns of names."""
    scenes: dict[Words, SceneFiles] = defaultdict(SceneFiles)
    for place, entries in walk(Place(root), ignore):
        _sort(place, entries, scenes)
    for parts, scene in list(scenes.items()):
        if parts:
            scenes[parts[:-1]].children.append(scene)
    return dict(scenes)


def _sort(place: Place, entries: list[Entry], scenes: dict[Words, SceneFiles]) -> None:
    is_matrix, is_depth = _by_kind(holds_matrices), _by_kind(holds_distances)
    images, others = [], []
    for entry in entries:
        if _is_image(entry, is_matrix):
            images.append((entry, claim_of(entry.words)))
        else:
            others.append(entry)
    if place.claim and not place.decisive:
        named = {claim.role for _, claim in images if claim and claim.sure}
        if Role.DEPTH in named and (place.claim.role is not Role.DEPTH or Role.COLOR in named):
            place = place.as_scene()  # whole frames, whatever the folder is called
    by_claim: dict[Claim, list[Entry]] = defaultdict(list)
    if place.named_by == ("depth",) and not entries:
        by_claim[Claim(Role.DEPTH, True)] = []  # so that each frame lacks its depth
    for entry, own in images:
        claim = own if own and own.sure and not place.decisive else place.claim or own or MAYBE_COLOR
        if claim == MAYBE_COLOR and (
            entry.suffix in BUNDLE_SUFFIXES or (place.named_by not in _GREY and is_depth(entry))
        ):
            claim = Claim(Role.DEPTH, False)
        by_claim[claim].append(entry)
    for entry in others:
        if role := _role_of_unusual(entry, place):
            by_claim[Claim(role, False)].append(entry)
    scene = scenes[place.scene]
    scene.documents += [entry for entry in others if entry.suffix in (*DOCUMENT_SUFFIXES, ".npy", ".npz")]
    for claim, members in by_claim.items():
        named_by = place.named_by if place.claim and place.claim.role is claim.role else ()
        scene.all_series.append(Series(place.folder, *claim, named_by, members))


def _is_image(entry: Entry, is_matrix: Callable[[Entry], bool]) -> bool:
    if entry.suffix == ".npz":
        return not entry.words or bool(without(entry.words, CAMERA_WORDS | POSE_WORDS))
    return not is_matrix(entry) if entry.suffix == ".npy" else entry.suffix in _IMAGE_SUFFIXES


def _role_of_unusual(entry: Entry, place: Place) -> Role | None:
    """Colour or depth in another format is listed too, so that reading it names the cause."""
    if entry.suffix in (*DOCUMENT_SUFFIXES, ".npy", ".npz") and entry.suffix not in (".csv", ".mat"):
        return None
    if not METADATA_WORDS.union(CAMERA_WORDS).isdisjoint(entry.words):
        return None
    if place.claim and place.decisive:
        return place.claim.role if place.claim.role in (Role.COLOR, Role.DEPTH) else None
    return Role.DEPTH if claim_of(entry.words) == (Role.DEPTH, True) else None


def _by_kind(look: Callable[[Path], bool]) -> Callable[[Entry], bool]:
    """Files whose names differ only in their numbers hold the same kind of thing, so one is looked into."""
    seen: dict[Words, bool] = {}

    def remembered(entry: Entry) -> bool:
        kind = (entry.suffix, *(word for word in entry.words if not word.isdecimal()))
        if kind not in seen:
            seen[kind] = look(entry.path)
        return seen[kind]

    return remembered
