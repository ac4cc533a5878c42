"""A walk through a folder and its subfolders, whose names may give their files a role."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from rgbdseg._base.caching import cached_property
from rgbdseg.io.layout.names import (
    Claim,
    Role,
    Words,
    claim_of,
    split_words,
)

MOST_LEVELS = 8
MAYBE_COLOR = Claim(Role.COLOR, False)
_LITTER = (".", "__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "~$")
_LITTER_SUFFIXES = (".db", ".ini", ".md", ".lnk", ".tmp", ".part", ".bak", ".xmp", ".identifier")
_NEVER_COLOR = {"normal", "normals", "coord", "coords", "right", "mesh", "meshes", "texture", "textures"}
# What the commands write: where the first two lie together, all of them are ours.
_OUR_FILES = (
    ("result.json", "overlay.png", "labels.png", "labels.tiff", "objects.png", "objects.tiff", "frame.npz",
     "coco.json", "cloud.ply", "plants.png"),
    ("batch.json", "segments.csv", "coco.json", "growth.png", "plants.png"),
    ("scores.json", "worst.png"),
    ("inspect.png", "inspect.png"),
)  # fmt: skip


class Entry(NamedTuple):
    path: Path
    stem: str
    suffix: str
    words: Words


@dataclass(frozen=True)
class Place:
    folder: Path
    parts: Words = ()
    scene: Words = ()
    claim: Claim | None = None
    named_by: Words = ()
    above: frozenset[tuple[int, int]] = frozenset()

    @cached_property
    def plain(self) -> bool:
        """Whether the name is nothing but words for one role."""
        claims = [claim_of((word,)) for word in self.named_by]
        return all(claims) and len({claim.role for claim in claims if claim and claim.sure}) < 2

    @property
    def decisive(self) -> bool:
        """Whether all images here have the folder's role, whatever their own names say."""
        return self.claim is not None and self.claim.sure and self.plain

    def child(self, name: str) -> Place:
        words, parts = split_words(name), (*self.parts, name)
        claim = claim_of(words) or (Claim(Role.OTHER, False) if _NEVER_COLOR.intersection(words) else None)
        place = replace(self, folder=self.folder / name, parts=parts)
        inherits = self.claim is not None and self.plain
        if claim is None:  # as in color/day1/
            return replace(place, scene=(*self.scene, name)) if inherits else place.as_scene()
        if inherits and self.claim and self.claim.sure and claim == MAYBE_COLOR:
            return place  # as in depth/image_raw/
        return replace(place, scene=self.parts, claim=claim, named_by=words)

    def as_scene(self) -> Place:
        return replace(self, scene=self.parts, claim=None, named_by=())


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
        elif stem and suffix not in _LITTER_SUFFIXES:
            entries.append(Entry(folder / name, stem, suffix, split_words(stem)))
    return entries, folders


def walk(place: Place, ignore: Collection[str]) -> Iterator[tuple[Place, list[Entry]]]:
    status = place.folder.stat()
    identity = status.st_dev, status.st_ino
    if identity in place.above or len(place.parts) > MOST_LEVELS:  # a link may lead back up
        return
    if not (place.claim or not place.parts or os.access(place.folder, os.R_OK | os.X_OK)):
        return  # such as lost+found
    entries, folders = list_folder(place.folder, ignore)
    if place.claim and not place.decisive:
        inside = {claim_of(split_words(name)) for name in folders}
        if inside & {(Role.COLOR, True), (Role.DEPTH, True)}:
            place = place.as_scene()  # as with frames/color/
    yield place, entries
    place = replace(place, above=place.above | {identity})
    for name in folders:
        yield from walk(place.child(name), ignore)
