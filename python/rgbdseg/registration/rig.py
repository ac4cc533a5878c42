"""A calibrated pair of cameras, which turns their images into registered frames."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from rgbdseg._base.arrays import Doubles
from rgbdseg._base.atomic import PathLike
from rgbdseg._base.caching import cached_property
from rgbdseg._base.overwriting import save_file
from rgbdseg.geometry.depth_encodings import GENERIC_KINECT, kinect_disparity, kinect_metres
from rgbdseg.geometry.frame import Frame
from rgbdseg.geometry.lens import Lens
from rgbdseg.registration import rig_files
from rgbdseg.registration.reprojection import Registration

LONGEST_BASELINE_METRES = 1.0


@dataclass(frozen=True, eq=False)
class Calibration:
    """Two lenses and their relative pose: X_colour = rotation · X_depth + translation, in metres.

    `disparity` holds the unit's own (c0, c1) for z = 1 / (c0 + c1 · raw), if they are known.
    """

    color: Lens
    depth: Lens
    rotation: Doubles
    translation: Doubles
    disparity: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.color, Lens) and isinstance(self.depth, Lens)):
            raise TypeError("color and depth must each be a Lens(camera, distortion)")
        rotation, translation = np.array(self.rotation, float), np.array(self.translation, float).ravel()
        if rotation.shape != (3, 3) or not _is_rotation(rotation):
            raise ValueError("rotation must be a 3x3 rotation matrix")
        if translation.shape != (3,) or not np.linalg.norm(translation) <= LONGEST_BASELINE_METRES:
            raise ValueError(
                f"translation must be x, y and z in metres, within 1 m, not {translation.tolist()}"
            )
        vars(self).update(rotation=rotation, translation=translation)
        if self.disparity is not None:
            pair = np.array(self.disparity, float)
            if pair.shape != (2,) or not (np.isfinite(pair).all() and pair[0] > 0 > pair[1]):
                raise ValueError("disparity must be (c0, c1) of z = 1 / (c0 + c1 * raw), with c0 > 0 > c1")
            vars(self).update(disparity=tuple(pair.tolist()))

    @classmethod
    def load(cls, path: PathLike) -> Calibration:
        """Read the JSON that `save` writes, or a .yml, .yaml or .xml file of OpenCV with both cameras."""
        try:
            return cls(**rig_files.read(path))
        except KeyError as error:
            raise ValueError(
                f"{path} has no {error}: make one from colour and IR views with rgbdseg calibrate"
            ) from None
        except (TypeError, ValueError) as error:
            raise ValueError(f"{path} is not a usable calibration: {error}") from None

    def save(
        self, path: PathLike, *, report: Mapping[str, object] | None = None, overwrite: bool = False
    ) -> None:
        """Write one JSON file. `report` is kept in it for people, and is not read back.

        A file that rgbdseg did not write, or that was edited since, is replaced only with `overwrite`.
        """
        rig_files.check_name(path)
        data = rig_files.encode(
            self.color, self.depth, self.rotation, self.translation, self.disparity, report
        )
        save_file(path, data, rig_files.is_our_calibration, overwrite=overwrite)

    def frame(
        self,
        color: ArrayLike,
        depth: ArrayLike,
        *,
        raw: bool = False,
        name: str | None = None,
        timestamp: float | None = None,
    ) -> Frame:
        """The undistorted colour image, with the depth registered to it and its pinhole camera.

        `depth` is unregistered: float metres, integer millimetres, or with `raw` a Kinect's disparity.
        """
        rgb, values = Frame(color).color, np.asarray(depth)
        _check_size("color", rgb, self.color)
        _check_size("depth", values, self.depth)
        if raw:
            values = kinect_metres(kinect_disparity(values), self.disparity or GENERIC_KINECT)
        # Units and missing values are settled as for any frame, before they can misplace a pixel.
        metres = Frame(np.zeros(values.shape[:2], np.uint8), values).depth
        assert metres is not None
        if any(self.color.distortion):
            rgb = np.asarray(cv2.remap(rgb, *self._maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))
        registered = self._registration(metres)
        return Frame(rgb, registered, self.color.camera, depth_scale=1, name=name, timestamp=timestamp)

    @cached_property
    def _maps(self) -> tuple[NDArray[Any], NDArray[Any]]:
        lens = self.color
        return cv2.initUndistortRectifyMap(
            lens.matrix, np.array(lens.distortion), np.eye(3), lens.matrix, lens.size, cv2.CV_16SC2
        )

    @cached_property
    def _registration(self) -> Registration:
        return Registration(self.depth, Lens(self.color.camera), self.rotation, self.translation)

    def __getstate__(self) -> dict[str, object]:
        # The cached tables are megabytes, and a worker can make its own.
        return {field.name: getattr(self, field.name) for field in fields(self)}


def _check_size(what: str, image: NDArray[Any], lens: Lens) -> None:
    if image.shape[1::-1] != lens.size:
        given = "x".join(map(str, image.shape[1::-1])) or "not an image"
        raise ValueError(
            f"{what} is {given}, but the calibration is for {lens.size[0]}x{lens.size[1]}: "
            "give the camera's own unregistered images, or calibrate at this resolution"
        )


def _is_rotation(matrix: Doubles) -> bool:
    return np.allclose(matrix @ matrix.T, np.eye(3), atol=1e-2) and bool(np.linalg.det(matrix) > 0)
