"""Camera files: ours, Open3D's, ROS's, OpenCV's, BOP's and Middlebury's."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rgbdseg._base.atomic import PathLike
from rgbdseg._base.checks import check_number
from rgbdseg._base.documents import as_number, find_numbers, parse_document
from rgbdseg._base.versions import check_version
from rgbdseg.geometry.camera import Camera
from rgbdseg.io.middlebury_calib import read_calibration

FORMAT_VERSION = 1
# Names as `_key` spells them. The colour camera's comes first, for files that hold a depth camera too.
_MATRICES = ("rgbintrinsics", "intrinsicmatrix", "cameramatrix", "camk", "k")
_SIZE_PAIRS = (("width", "height"), ("imagewidth", "imageheight"), ("xres", "yres"))
_SIZE_LISTS = ("rgbsize", "imagesize")


class StatedCamera(NamedTuple):
    """A camera, and the metres per unit of its integer depth maps if the file states it."""

    camera: Camera | None
    depth_scale: float | None = None


@dataclass(frozen=True)
class CameraFile:
    """One view, or in BOP's scene_camera.json one for each image number."""

    path: Path
    views: Mapping[int, StatedCamera]

    def view(self, image: str = "") -> StatedCamera:
        """The view of the image with this file stem."""
        if image.isdecimal() and int(image) in self.views:
            return self.views[int(image)]
        first, *others = self.views.values()
        if any(view != first for view in others):
            raise ValueError(
                f"{self.path} holds different cameras for numbered images, and none for {image!r}: "
                "keep the image's number as its file name, or give a file with one camera"
            )
        return first


def read_camera(path: PathLike) -> Camera:
    """The colour camera of a file in any of the formats. Lens distortion is not read."""
    camera = read_camera_file(path).view().camera
    assert camera is not None
    return camera


def read_camera_file(path: PathLike) -> CameraFile:
    path = Path(path)
    if path.suffix.lower() == ".txt":
        return CameraFile(path, {0: StatedCamera(read_calibration(path).camera)})
    try:
        fields = parse_document(path)
        if isinstance(fields, dict) and fields and all(key.isdecimal() for key in fields):
            return CameraFile(path, {int(key): _view(entry) for key, entry in fields.items()})
        return CameraFile(path, {0: _view(fields)})
    except (TypeError, ValueError, SyntaxError, RecursionError, OverflowError) as error:
        raise ValueError(f"{path} is not a usable camera file: {' '.join(str(error).split())}") from None


def encode_camera(camera: Camera) -> bytes:
    fields = {name: value for name, value in asdict(camera).items() if value is not None}
    return json.dumps({"version": FORMAT_VERSION, **fields}, indent=2).encode()


def _view(document: object) -> StatedCamera:
    fields = {_key(name): value for name, value in document.items()} if isinstance(document, dict) else {}
    if "intrinsic" in fields:  # Open3D's camera with a pose
        return _view(fields["intrinsic"])
    if matrix := next((name for name in _MATRICES if name in fields), None):
        fx, fy, cx, cy = _from_matrix(find_numbers("the camera matrix", fields[matrix], 9))
    elif absent := [name for name in ("fx", "fy", "cx", "cy") if name not in fields]:
        raise ValueError(f"it has no {absent[0]!r}: it needs fx, fy, cx and cy, or a camera_matrix")
    else:
        version = as_number("version", fields.get("version", FORMAT_VERSION))
        check_version(int(version), FORMAT_VERSION)
        fx, fy, cx, cy = (as_number(name, fields[name]) for name in ("fx", "fy", "cx", "cy"))
    return StatedCamera(Camera(fx, fy, cx, cy, *_size(fields)), _unit(fields.get("depthscale")))


def _key(name: str) -> str:
    return name.strip().lower().replace("_", "")


def _from_matrix(m: list[float]) -> tuple[float, float, float, float]:
    """Open3D stores columns and the others rows; the zeros tell which."""
    if m[6:] == [0, 0, 1]:
        return m[0], m[4], m[2], m[5]
    if m[2::3] == [0, 0, 1]:
        return m[0], m[4], m[6], m[7]
    raise ValueError("the camera matrix must be [fx 0 cx; 0 fy cy; 0 0 1], by rows or by columns")


def _size(fields: Mapping[str, object]) -> list[Any]:
    """Width and height, or nothing. What is not a whole number is left for `Camera` to refuse."""
    sizes = [find_numbers("the image size", fields[name], 2) for name in _SIZE_LISTS if name in fields]
    sizes += [
        [as_number(name, fields.get(name)) for name in pair]
        for pair in _SIZE_PAIRS
        if any(fields.get(name) is not None for name in pair)
    ]
    return [int(side) if side.is_integer() else side for side in sizes[0]] if sizes else []


def _unit(stated: object) -> float | None:
    """Three conventions share the name depth_scale, but for integer depth their ranges lie far apart."""
    if stated is None:
        return None
    scale = check_number("depth_scale", as_number("depth_scale", stated), positive=True)
    if scale <= 0.01:
        return scale
    return scale / 1000 if scale < 100 else 1 / scale  # BOP's millimetres a unit, Open3D's units a metre
