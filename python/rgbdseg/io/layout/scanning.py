"""A walk through a folder that sorts its files into scenes, and each scene's images by their role."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from rgbdseg.io.images import IMAGE_SUFFIXES
from rgbdseg.io.layout.contents import holds_distances, holds_matrices
from rgbdseg.io.layout.names import (
    CAMERA_WORDS,
    POSE_WORDS,
    Claim,
    Role,
    Words,
    claim_of,
    split_words,
    without,
)

MOST_LEVELS = 8
BUNDLE_SUFFIXES = (".npz", ".pcd", ".ply")
DOCUMENT_SUFFIXES = (".json", ".yaml", ".yml", ".xml", ".txt", ".csv", ".tsv", ".mat", ".log", ".intr")
_SUFFIXES = {*IMAGE_SUFFIXES, *BUNDLE_SUFFIXES, *DOCUMENT_SUFFIXES, ".raw"}
_LITTER = (".", "__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "~$")
_NEVER_COLOR = {"normal", "normals", "coord", "coords", "right", "mesh", "meshes", "texture", "textures"}
_GREY = (("gray",), ("grey",), ("image",))  # in such a folder, 16 bits of grey are still a photograph
# What the commands write: where the first two lie together, all of them are ours.
_OUR_FILES = (
    ("result.json", "overlay.png", "labels.png", "labels.tiff", "objects.png", "objects.tiff", "frame.npz",
     "coco.json", "cloud.ply"),
    ("batch.json", "segments.csv", "coco.json"),
    ("scores.json", "worst.png"),
    ("inspect.png", "inspect.png"),
)  # fmt: skip


class Entry(NamedTuple):
    path: Path
    stem: str
    suffix: str
    words: Words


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


class _Place(NamedTuple):
    folder: Path
    parts: Words = ()
    scene: Words = ()
    claim: Claim | None = None
    named_by: Words = ()
    above: frozenset[tuple[int, int]] = frozenset()

    @property
    def plain(self) -> bool:
        """Whether the name is nothing but words for one role."""
        claims = [claim_of((word,)) for word in self.named_by]
        return all(claims) and len({claim.role for claim in claims if claim and claim.sure}) < 2

    def child(self, name: str) -> _Place:
        words, parts = split_words(name), (*self.parts, name)
        claim = claim_of(words) or (Claim(Role.OTHER, False) if _NEVER_COLOR.intersection(words) else None)
        place = self._replace(folder=self.folder / name, parts=parts)
        inherits = self.claim is not None and self.plain
        if claim is None:  # as in color/day1/
            return place._replace(scene=(*self.scene, name)) if inherits else place.as_scene()
        if inherits and self.claim and self.claim.sure and claim == (Role.COLOR, False):
            return place  # as in depth/image_raw/
        return place._replace(scene=self.parts, claim=claim, named_by=words)

    def as_scene(self) -> _Place:
        return self._replace(scene=self.parts, claim=None, named_by=())


def scan(root: Path, ignore: Collection[str] = ()) -> dict[Words, SceneFiles]:
    """By the path from `root`, less the folders that name a role. `ignore` holds patterns of names."""
    scenes: dict[Words, SceneFiles] = defaultdict(SceneFiles)
    for place, entries in _walk(_Place(root), ignore):
        _sort(place, entries, scenes)
    for parts, scene in list(scenes.items()):
        if parts:
            scenes[parts[:-1]].children.append(scene)
    return dict(scenes)


def list_folder(folder: Path, ignore: Collection[str] = ()) -> tuple[list[Entry], list[str]]:
    """The files that may be input, and the names of the subfolders. Litter and our own output are not."""
    with os.scandir(folder) as listing:
        found = {item.name: item.is_dir() for item in listing if not item.name.startswith(_LITTER)}
    ours = {name for names in _OUR_FILES if names[0] in found and names[1] in found for name in names}
    entries, folders = [], []
    for name in sorted(found.keys() - ours):
        stem, _, ending = name.rpartition(".")
        suffix = f".{ending.lower()}"
        if any(fnmatch(name, pattern.rstrip("/\\")) for pattern in ignore):
            continue
        if found[name]:
            folders.append(name)
        elif stem and suffix in _SUFFIXES:
            entries.append(Entry(folder / name, stem, suffix, split_words(stem)))
    return entries, folders


def _walk(place: _Place, ignore: Collection[str]) -> Iterator[tuple[_Place, list[Entry]]]:
    status = place.folder.stat()
    identity = status.st_dev, status.st_ino
    if identity in place.above or len(place.parts) > MOST_LEVELS:  # a link may lead back up
        return
    if not (place.claim or not place.parts or os.access(place.folder, os.R_OK | os.X_OK)):
        return  # such as lost+found
    entries, folders = list_folder(place.folder, ignore)
    yield place, entries
    place = place._replace(above=place.above | {identity})
    for name in folders:
        yield from _walk(place.child(name), ignore)


def _sort(place: _Place, entries: list[Entry], scenes: dict[Words, SceneFiles]) -> None:
    images, documents = [], []
    matrices: dict[Words, bool] = {}
    for entry in entries:
        if entry.suffix == ".npy" and (shape := _shape(entry)) not in matrices:
            matrices[shape] = holds_matrices(entry.path)
        if _is_document(entry, matrices):
            documents.append(entry)
        else:
            images.append((entry, claim_of(entry.words)))
    decisive = place.claim is not None and place.claim.sure and place.plain
    if place.claim and not decisive:
        named = {claim.role for _, claim in images if claim and claim.sure}
        if Role.DEPTH in named and (place.claim.role is not Role.DEPTH or Role.COLOR in named):
            place = place.as_scene()  # whole frames, whatever the folder is called
    scene = scenes[place.scene]
    scene.documents += documents

    all_series: dict[Claim, Series] = {}
    if decisive and place.claim == (Role.DEPTH, True) and not entries and place.parts[-1].lower() == "depth":
        all_series[place.claim] = Series(place.folder, *place.claim, place.named_by)  # its frames lack depth
    distances: dict[Words, bool] = {}
    for entry, own in images:
        claim = own if own and own.sure and not decisive else place.claim or own or Claim(Role.COLOR, False)
        if entry.suffix in BUNDLE_SUFFIXES and claim == (Role.COLOR, False):
            claim = Claim(Role.DEPTH, False)
        elif claim == (Role.COLOR, False) and place.named_by not in _GREY:
            if (shape := _shape(entry)) not in distances:
                distances[shape] = holds_distances(entry.path)
            claim = Claim(Role.DEPTH, False) if distances[shape] else claim
        if claim not in all_series:
            named_by = place.named_by if place.claim and place.claim.role is claim.role else ()
            all_series[claim] = Series(place.folder, *claim, named_by)
        all_series[claim].entries.append(entry)
    scene.all_series += all_series.values()


def _is_document(entry: Entry, matrices: dict[Words, bool]) -> bool:
    if entry.suffix == ".npz":
        return bool(entry.words) and not without(entry.words, CAMERA_WORDS | POSE_WORDS)
    return matrices[_shape(entry)] if entry.suffix == ".npy" else entry.suffix in DOCUMENT_SUFFIXES


def _shape(entry: Entry) -> Words:
    """Files whose names differ only in their numbers hold the same kind of thing, so one is looked into."""
    return (entry.suffix, *(word for word in entry.words if not word.isdecimal()))
