"""Finding the camera of each frame in a scene."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from rgbdseg.io.cameras import CameraFile, StatedCamera, read_camera_file
from rgbdseg.io.frame_files import NO_CAMERA
from rgbdseg.io.images import image_shape
from rgbdseg.io.layout.documents import Document
from rgbdseg.io.layout.names import CAMERA_WORDS, METADATA_WORDS, POSE_WORDS, split_words
from rgbdseg.io.layout.shots import Notes, Shot
from rgbdseg.io.layout.walking import list_folder

_NO_INTRINSICS = POSE_WORDS | {"extrinsic", "extrinsics", "distortion", "dist", "wrt"}
_OTHER_CAMERAS = {"depth", "ir", "infrared", "right"}
_INTRINSICS = {"intrinsic", "intrinsics", "k", "camk"}
_KEYED_SUFFIXES = (".json", ".yaml", ".yml", ".mat", ".intr")
_MOST_TRIED, _MOST_UNNAMED_BYTES = 12, 1 << 22


@dataclass(frozen=True)
class FoundCamera:
    """What `source` states for one frame, or the `fault` that keeps it from being read."""

    stated: StatedCamera
    source: Path | None = None
    fault: str | None = None


NONE_FOUND = FoundCamera(NO_CAMERA)


def view_in(file: CameraFile, shot: Shot) -> FoundCamera:
    try:
        return FoundCamera(file.view(shot.name, shot.first.path), file.path)
    except ValueError as error:
        return FoundCamera(NO_CAMERA, file.path, str(error))


def shared_camera(
    documents: Sequence[Document], notes: Notes, *, of_depth: bool = False
) -> CameraFile | None:
    """The one camera that these files give a whole scene. Two that differ are two readings."""
    ranked = [(_rank(one, of_depth), one) for one in documents if not one.by_frame]
    for rank in (3, 2, 1):
        files, errors = [], []
        for document in islice((one for its, one in ranked if its == rank), _MOST_TRIED):
            try:
                files.append(read_camera_file(document.path))
            except (ValueError, OSError) as error:
                errors.append((document, error))
        for document, problem in errors:
            if document.path.name == "camera.json" or (not files and document.words & _INTRINSICS):
                raise problem
            if not files and rank > 1:
                notes.warn(str(problem))
        if files:
            return _agreed(files)
    return None


def own_views(
    documents: Sequence[Document], shots: Sequence[Shot], *, of_depth: bool
) -> dict[int, FoundCamera]:
    """By frame, from files that each hold one frame's camera."""
    for document in sorted((one for one in documents if one.by_frame), key=lambda one: -_rank(one, of_depth)):
        rank, first = _rank(document, of_depth), min(document.by_frame)
        meant = rank > 1 and (document.words & _INTRINSICS or "cameras" in document.words)
        if rank and (meant or not _read_view(document.path, shots[first]).fault):
            return {index: _read_view(path, shots[index]) for index, path in document.by_frame.items()}
    return {}


def camera_above(folders: Sequence[Path], shot: Shot, notes: Notes) -> CameraFile | None:
    """From outside the folder that was given, so only if it is named as a camera and fits the image."""
    for folder in folders:
        with suppress(ValueError, OSError):
            entries = [entry for entry in list_folder(folder)[0] if CAMERA_WORDS.intersection(entry.words)]
            file = shared_camera([Document(entry.path, frozenset(entry.words)) for entry in entries], Notes())
            if file is None or (camera := file.view(shot.name).camera) is None:
                continue
            height, width = image_shape(shot.first.path)
            centred = abs(camera.cx / width - 0.5) < 0.1 and abs(camera.cy / height - 0.5) < 0.1
            if (camera.width, camera.height) == (width, height) or (camera.width is None and centred):
                notes.warn(f"the camera is taken from {file.path}, outside the folder")
                return file
    return None


def _rank(document: Document, of_depth: bool) -> int:
    """3 and 2 are named as a camera, 1 may hold one, and 0 does not."""
    words = document.words
    own = set(split_words(document.path.stem))  # intrinsic/extrinsic_color.txt holds none
    if any(part & _NO_INTRINSICS and not part & _INTRINSICS for part in (words, own)):
        return 0
    if words & _OTHER_CAMERAS and not words & {"color", "colour", "rgb"}:
        return 3 if of_depth and "depth" in words and words & (CAMERA_WORDS | METADATA_WORDS) else 0
    if words & CAMERA_WORDS - {"calibration", "calib"}:
        return 2
    keyed = document.path.suffix.lower() in _KEYED_SUFFIXES or words & (CAMERA_WORDS | METADATA_WORDS)
    return int(bool(keyed) and document.path.is_file() and document.path.stat().st_size < _MOST_UNNAMED_BYTES)


def _read_view(path: Path, shot: Shot) -> FoundCamera:
    try:
        return view_in(read_camera_file(path), shot)
    except (ValueError, OSError) as error:
        return FoundCamera(NO_CAMERA, path, str(error))


def _agreed(files: list[CameraFile]) -> CameraFile:
    """The one that states most. A file with an entry for each image overrides one for all."""
    files = [file for file in files if len(file.views) > 1 or 0 not in file.views] or files
    views = [(next(iter(file.views.values())), file) for file in files]
    best, chosen = max(
        views, key=lambda pair: (pair[0].depth_scale is not None, pair[1].path.stem == "camera")
    )
    for view, file in views:
        assert view.camera is not None and best.camera is not None
        apart = max(abs(a - b) for a, b in zip(view.camera.intrinsics, best.camera.intrinsics, strict=True))
        if apart > 0.51 or view.depth_scale not in (None, best.depth_scale):
            raise ValueError(
                f"{chosen.path} and {file.path} give different cameras: choose one with --camera"
            )
    return chosen
