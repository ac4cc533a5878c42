"""Camera files: ours, and those of the common tools and data sets."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from rgbdseg._base.atomic import PathLike
from rgbdseg._base.documents import as_number, encode_document
from rgbdseg._base.versions import check_version
from rgbdseg.geometry.camera import Camera
from rgbdseg.io.camera_documents import read_camera_document
from rgbdseg.io.camera_fields import find_camera, find_unit
from rgbdseg.io.camera_keys import Keys
from rgbdseg.io.words import RECTIFIED_WORDS, words_of

FORMAT_VERSION = 2
_OUR_KEYS = {"version", "fx", "fy", "cx", "cy"}


class StatedCamera(NamedTuple):
    """A camera, and the metres per unit of its depth maps if the file states it."""

    camera: Camera | None
    depth_scale: float | None = None


@dataclass(frozen=True)
class CameraFile:
    """One view, or in BOP's scene_camera.json one for each image number."""

    path: Path
    views: Mapping[int, StatedCamera]
    rectified: StatedCamera | None = field(default=None, repr=False)

    def view(self, stem: str = "", image: Path = Path(), *, rectified: bool = False) -> StatedCamera:
        """The view of the frame with this name, whose colour file is `image`.

        A file or folder name such as ROS's image_rect_color says that the distortion is already removed.
        """
        named = RECTIFIED_WORDS.intersection(words_of(f"{image.parent.name} {image.stem}"))
        if self.rectified and (rectified or named):
            return self.rectified
        if stem.isdecimal() and int(stem) in self.views:
            return self.views[int(stem)]
        first, *others = self.views.values()
        if any(view != first for view in others):
            raise ValueError(
                f"{self.path} holds different cameras for numbered images, and none for {stem!r}: "
                "keep the image's number as its file name, or give a file with one camera"
            )
        return first


def read_camera(path: PathLike, *, rectified: bool = False) -> Camera:
    """The colour camera of a file in any of the formats, with its lens distortion.

    With `rectified`, it is the camera of images that are already undistorted: ROS's `P` where the file has
    it, and no distortion.
    """
    camera = read_camera_file(path).view(rectified=rectified).camera
    assert camera is not None
    return camera


def read_camera_file(path: PathLike) -> CameraFile:
    path = Path(path)
    try:
        document = read_camera_document(path)
        if isinstance(document, dict) and document and all(key.isdecimal() for key in document):
            return CameraFile(path, {int(key): stated_camera(entry) for key, entry in document.items()})
        return CameraFile(path, {0: stated_camera(document)}, stated_camera(document, rectified=True))
    except (TypeError, ValueError, SyntaxError, RecursionError, OverflowError) as error:
        raise ValueError(f"{path} is not a usable camera file: {' '.join(str(error).split())}") from None


def stated_camera(document: Any, *, rectified: bool = False) -> StatedCamera:
    """From the dicts and lists of a camera file or of a ROS CameraInfo message."""
    if isinstance(document, dict) and document.keys() >= _OUR_KEYS:
        check_version(int(as_number("version", document["version"])), FORMAT_VERSION)
    keys = Keys(document)
    is_bop = isinstance(document, dict) and "cam_K" in document
    return StatedCamera(find_camera(keys, rectified=rectified), find_unit(keys, is_bop=is_bop))


def encode_camera(camera: Camera) -> bytes:
    fields = {name: value for name, value in camera.fields().items() if value is not None}
    return encode_document(camera.format_version, fields)
