"""Finding where the camera stood for each frame of a scene."""

from __future__ import annotations

from collections.abc import Sequence

from rgbdseg._base.arrays import Doubles
from rgbdseg.io.layout.documents import Document
from rgbdseg.io.layout.names import POSE_WORDS, split_words, vocabulary
from rgbdseg.io.layout.pairing import pair_by_time
from rgbdseg.io.layout.shots import Notes, Shot
from rgbdseg.io.poses import is_rigid, read_bop_poses, read_trajectory

_OF_OBJECTS = vocabulary("ob obj object annotated model grasp hand robot gripper")
_SUFFIXES = (".txt", ".csv", ".log", ".npy", ".json")


def find_poses(documents: Sequence[Document], shots: Sequence[Shot], notes: Notes) -> dict[int, Doubles]:
    """By frame. Segmenting needs none, so a file that cannot be used gives a warning and no poses."""
    found = []
    for document in filter(_holds_poses, documents):
        try:
            if poses := _read(document, shots):
                found.append((document, poses))
        except (ValueError, TypeError, AttributeError, OSError) as error:
            notes.warn(f"no poses are read from {document.path}: {error}")
    found = [pair for pair in found if pair[0].by_frame] or found
    if len(found) > 1:
        notes.warn(
            f"{found[0][0].path} and {found[1][0].path} could both be the poses, so neither is used: "
            "pass one over with --ignore NAME"
        )
    if len(found) != 1:
        return {}
    document, poses = found[0]
    rigid = {index: pose for index, pose in poses.items() if is_rigid(pose)}
    if lost := sorted(poses.keys() - rigid.keys()):
        notes.warn(
            f"{len(lost)} of {len(poses)} poses are no rigid motion and are not used, first that of frame "
            f"{shots[lost[0]].name!r} in {document.by_frame.get(lost[0], document.path)}"
        )
    return rigid


def _holds_poses(document: Document) -> bool:
    if document.path.name == "scene_camera.json":
        return True
    named = document.words & POSE_WORDS and not document.words & _OF_OBJECTS
    return bool(named) and document.path.suffix.lower() in _SUFFIXES and "w2c" not in str(document.path.name)


def _read(document: Document, shots: Sequence[Shot]) -> dict[int, Doubles]:
    if document.by_frame:
        return {index: read_trajectory(path).poses[0] for index, path in document.by_frame.items()}
    numbers = [_number(shot.name) for shot in shots]
    if document.path.name == "scene_camera.json":
        numbered = read_bop_poses(document.path)
        return {index: numbered[number] for index, number in enumerate(numbers) if number in numbered}
    poses, times = read_trajectory(document.path)
    taken = [shot.time for shot in shots if shot.time is not None]
    if times is not None and len(taken) == len(shots):
        pairs = pair_by_time(taken, times)
    elif len(poses) == len(shots):
        pairs = dict(enumerate(range(len(shots))))
    elif times is not None:  # frame numbers in place of times
        pairs = pair_by_time(numbers, times)
    else:
        counted = len(set(numbers)) == len(shots) and min(numbers) >= 0 and max(numbers) < len(poses)
        pairs = dict(enumerate(numbers)) if counted else {}
    if not pairs:
        raise ValueError(f"its {len(poses)} poses fit the {len(shots)} frames neither by time nor by number")
    return {index: poses[row] for index, row in pairs.items()}


def _number(name: str) -> int:
    """The last in the name, or -1."""
    return next((int(word) for word in reversed(split_words(name)) if word.isdecimal()), -1)
