"""The camera, pose and annotation files that lie with a scene's images."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rgbdseg.io.layout.names import (
    CAMERA_WORDS,
    METADATA_WORDS,
    POSE_WORDS,
    ROLE_WORDS,
    Role,
    Words,
    split_words,
    without,
)
from rgbdseg.io.layout.pairing import pair_by_name
from rgbdseg.io.layout.scanning import SceneFiles
from rgbdseg.io.layout.walking import Entry

_KINDS = CAMERA_WORDS | POSE_WORDS | METADATA_WORDS | {"matrix"}


@dataclass(frozen=True)
class Document:
    """One file for the whole scene, or with `by_frame` one for each frame, of which `path` is the first.

    `words` are those of its name, and of the subfolder that it lies in.
    """

    path: Path
    words: frozenset[str]
    by_frame: dict[int, Path] = field(default_factory=dict)


def find_documents(scene: SceneFiles, folder: Path, firsts: Sequence[Entry] = ()) -> list[Document]:
    """Those of the scene at `folder`, and of its subfolders that hold no frames, such as poses/."""
    spare = [child for child in scene.children if not child.of(Role.COLOR) and not child.of(Role.DEPTH)]
    groups: dict[tuple[Path, str, Words], list[Entry]] = defaultdict(list)
    for entry in (entry for holder in (scene, *spare) for entry in holder.documents):
        kind = tuple(word for word in entry.words if word in _KINDS or word in ("depth", "ir"))
        groups[entry.path.parent, entry.suffix, kind].append(entry)
    return [
        document
        for (home, _, kind), entries in groups.items()
        for document in _documents(entries, () if home == folder else split_words(home.name), kind, firsts)
    ]


def _documents(entries: list[Entry], home: Words, kind: Words, firsts: Sequence[Entry]) -> Iterator[Document]:
    partners = pair_by_name(firsts, entries, _KINDS)
    by_frame = {index: found[0].path for index, found in partners.items() if len(found) == 1}
    # A lone cam_1.json beside many frames is no file of frame 1.
    only = len(firsts) == 1 and any(without(entry.words, _KINDS | ROLE_WORDS) for entry in entries)
    if len(by_frame) > 1 or (by_frame and (only or not kind)):
        yield Document(by_frame[min(by_frame)], frozenset(home + kind), by_frame)
    else:
        yield from (Document(entry.path, frozenset(home + entry.words)) for entry in entries)
