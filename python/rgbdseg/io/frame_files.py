"""Where one frame of a folder is kept."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from rgbdseg._base.arrays import Doubles, Labels, Mask
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import Frame
from rgbdseg.io.cameras import StatedCamera
from rgbdseg.io.frames import read_frame
from rgbdseg.io.labels import read_truth
from rgbdseg.registration.rig import Calibration

NO_CAMERA = StatedCamera(None)


@dataclass(frozen=True)
class FrameFiles:
    """No pixels are read until asked for, so it is cheap to send to a worker.

    Attributes:
        color: the colour image, or a file that is a whole frame, such as a cloud or a depth map alone.
        depth: None if the set has no depth maps. If it lacks only this one, the file that was expected,
            so that one gap fails that frame and not the whole set. The same holds for `labels`.
        stated: the camera and the unit of integer depth, as the folder gives them.
        depth_scale: metres per unit, in place of the stated one.
        timestamp: in seconds. `time_is_inferred` says that it comes from a date or a day number.
        date: when it was taken, from its timestamp, name or EXIF. A clock's reading counts as UTC.
        day: the day number in its name, such as 3 for "day03".
        series: what its name has in common with the other pictures of the same plants.
        mm_per_pixel: the scale of a photograph, as for `Frame`.
        metadata: the files that gave its camera and time. One of them is the `camera_file`.
        pose: (4, 4), from the camera to the world, in metres.
        scene: in a folder of several scenes, the subfolder. Poses and ids hold within one.
        masks: if each object has a mask of its own, all of them; `labels` is the first.
        background: label ids other than 0 that are background.
        fault: why the frame cannot be read, as `labels_fault` says for its labels.
    """

    name: str
    color: Path
    depth: Path | None = None
    labels: Path | None = None
    stated: StatedCamera = NO_CAMERA
    depth_scale: float | None = None
    depth_format: str | None = None
    calibration: Calibration | None = None
    timestamp: float | None = None
    metadata: tuple[Path, ...] = ()
    camera_file: Path | None = None
    pose: Doubles | None = field(default=None, compare=False)
    scene: str = ""
    masks: tuple[Path, ...] = ()
    background: tuple[int, ...] = ()
    fault: str | None = None
    labels_fault: str | None = None
    mm_per_pixel: float | None = None
    time_is_inferred: bool = False
    date: datetime | None = None
    day: float | None = None
    series: str = ""

    @property
    def camera(self) -> Camera | None:
        """The colour camera, if the folder or the caller gives one."""
        return self.stated.camera

    @property
    def sources(self) -> list[Path]:
        """Every file that the frame comes from: its images, then the `metadata` that described them."""
        paths = (self.color, self.depth, self.labels, *self.masks[1:], *self.metadata)
        return [path for path in paths if path is not None]

    @property
    def images(self) -> tuple[object, ...]:
        """What holds its pixels, and so tells it from any other frame."""
        return self.color, self.depth

    @property
    def image_name(self) -> str:
        """What exports call its colour image."""
        return f"{self.color.parent.name}/{self.color.name}"

    @property
    def origin(self) -> str:
        """Where its images are, for a message."""
        return f"{self.color} with {self.depth}"

    def read(self) -> Frame:
        """The frame, from its files."""
        if self.fault is not None:
            raise ValueError(self.fault)
        if self.depth is not None:
            self._check_present(self.depth, "depth map")
        return read_frame(
            self.color,
            self.depth,
            self.stated,
            depth_scale=self.depth_scale,
            depth_format=self.depth_format,
            calibration=self.calibration,
            name=self.name,
            timestamp=self.timestamp,
            mm_per_pixel=self.mm_per_pixel,
        ).with_pose(self.pose)

    def read_truth(self) -> tuple[Labels, Mask]:
        """The int32 object ids, with 0 for background, and the mask of unscored pixels, whose id is 0."""
        if self.labels is None:
            raise ValueError(self.labels_fault or f"frame {self.name!r} has no labels")
        self._check_present(self.labels, "labels")
        return read_truth(self.labels, self.color, self.masks, self.background)

    def _check_present(self, path: Path, what: str) -> None:
        if not path.exists():
            raise FileNotFoundError(
                f"frame {self.name!r} has no {what}: add {path}, in any image format, or remove {self.color}"
            )
