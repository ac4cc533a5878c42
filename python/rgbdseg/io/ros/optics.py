"""From a colour and a depth message, their CameraInfo and their transform, to a frame."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from rgbdseg._base.arrays import Floats
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.depth_units import depth_in_metres
from rgbdseg.geometry.frame import Frame
from rgbdseg.geometry.lens import Lens
from rgbdseg.geometry.undistortion import PinholeView
from rgbdseg.io.cameras import stated_camera
from rgbdseg.io.ros.images import decode_image
from rgbdseg.io.ros.stamps import frame_id_of
from rgbdseg.io.ros.topics import RosOptions, choose_info, find_topic, is_named_aligned
from rgbdseg.io.ros.transforms import Transforms
from rgbdseg.io.words import RECTIFIED_WORDS, words_of
from rgbdseg.registration.reprojection import Registration
from rgbdseg.registration.rig import Calibration

_NO_MOTION = tuple(np.eye(4).ravel().tolist())
_CURE = "record it too or use the aligned depth topic; give --registered if the depth is aligned already"


class Channel(NamedTuple):
    """An image topic, and the coordinate frame of its messages."""

    topic: str
    frame_id: str


class Info(NamedTuple):
    """A CameraInfo, as the cameras of its `raw` and its `rectified` images; None if it is uncalibrated."""

    frame_id: str
    raw: Camera | None
    rectified: Camera | None

    @classmethod
    def of(cls, message: Any) -> Info:
        # ROS 1 spells the matrices in capitals.
        k, d, p = (getattr(message, x if hasattr(message, x) else x.upper()) for x in "kdp")
        window = tuple(int(getattr(message.roi, x)) for x in ("x_offset", "y_offset", "width", "height"))
        sizes = tuple(int(getattr(message, x)) for x in ("width", "height", "binning_x", "binning_y"))
        numbers = (tuple(map(float, values)) for values in (k, d, p))
        return cls(frame_id_of(message), *_cameras(*numbers, message.distortion_model, sizes, window))

    def camera_of(self, channel: Channel) -> Camera | None:
        return self.raw if RECTIFIED_WORDS.isdisjoint(words_of(channel.topic)) else self.rectified


@dataclass(frozen=True)
class Optics:
    """The colour camera. For depth that needs registering, also its camera and its flat 4×4 `motion`."""

    color: Camera | None
    depth: Camera | None = None
    motion: tuple[float, ...] = _NO_MOTION

    def frame(
        self, color: Any, depth: Any, scale: float | None, rig: Calibration | None, **rest: Any
    ) -> Frame:
        """From two image messages. `scale` is the depth's unit, and `rest` are `name` and `timestamp`."""
        pixels, values = decode_image(color), decode_image(depth)
        if values.dtype == np.uint8:
            raise ValueError("its depth is an 8-bit picture, which holds no distances: give --depth-topic")
        if rig is not None:
            return rig.frame(pixels, depth_in_metres(values, scale)[0], **rest)
        if self.depth is None:
            return Frame(pixels, values, self.color, depth_scale=scale, **rest)
        metres, unit = depth_in_metres(values, scale)
        moved = _registration(self, pixels.shape[:2], metres.shape)(metres)
        return Frame(pixels, moved / np.float32(unit), self.color, depth_scale=unit, **rest)


def find_optics(
    color: Channel, depth: Channel, time: float, infos: Mapping[str, Info], transforms: Transforms,
    options: RosOptions, camera: Camera | None,
) -> Optics:  # fmt: skip
    """`infos` are by topic, and `camera` takes the place of the colour image's own."""
    frame_ids = {topic: info.frame_id for topic, info in infos.items()}
    if options.info_topic:
        color_topic = find_topic(options.info_topic, infos, "CameraInfo")
    else:
        color_topic = choose_info(*color, depth.frame_id, frame_ids)
    stated = infos[color_topic].camera_of(color) if color_topic else None
    depth_topic = choose_info(*depth, color.frame_id, frame_ids)
    is_borrowed = depth_topic == color_topic or is_named_aligned(depth_topic) != is_named_aligned(depth.topic)
    of_depth = infos[depth_topic].camera_of(depth) if depth_topic and not is_borrowed else None
    camera = camera or stated

    same_view = of_depth is not None and _same_view(of_depth, stated or camera)
    one_frame = color.frame_id == depth.frame_id or "" in (color.frame_id, depth.frame_id)
    claims_aligned = one_frame or is_named_aligned(depth.topic)
    if options.registered or (claims_aligned and (same_view or of_depth is None or camera is None)):
        return Optics(camera)
    motion = np.eye(4) if one_frame else transforms.find(depth.frame_id, color.frame_id, time, rigid=True)
    if same_view and (motion is None or np.allclose(motion, np.eye(4), atol=1e-6)):
        return Optics(camera)
    lacking = (
        f"the CameraInfo of {color.topic}" if camera is None
        else f"the CameraInfo of {depth.topic}" if of_depth is None
        else "the transform between the two, from /tf_static"
    )  # fmt: skip
    if camera is None or of_depth is None or motion is None:
        raise ValueError(
            f"the depth is in the frame {depth.frame_id} and the colour in {color.frame_id}, and registering "
            f"it needs {lacking}: {_CURE}"
        )
    return Optics(camera, of_depth, tuple(motion.round(9).ravel().tolist()))


@lru_cache(maxsize=16)
def _cameras(
    k: tuple[float, ...], d: tuple[float, ...], p: tuple[float, ...], model: str, sizes: tuple[int, ...],
    window: tuple[int, ...],
) -> tuple[Camera | None, Camera | None]:  # fmt: skip
    if not k[0]:
        return None, None
    fields: dict[str, Any] = {"k": list(k), "d": list(d), "p": list(p), "distortion_model": model}
    fields["roi"] = dict(zip(("x_offset", "y_offset", "width", "height"), window, strict=True))
    names = ("width", "height", "binning_x", "binning_y")
    fields |= {name: size for name, size in zip(names, sizes, strict=True) if size}
    return stated_camera(fields).camera, stated_camera(fields, rectified=True).camera


@lru_cache(maxsize=4)
def _same_view(depth: Camera, color: Camera | None) -> bool:
    """To within a pixel of the coarser image, at any ratio of sizes."""
    if color is None:
        return False
    size = depth.width or 2 * depth.cx, depth.height or 2 * depth.cy
    ratio = (color.width or size[0]) / size[0]
    pixels = np.stack(np.meshgrid(np.linspace(0, size[0] - 1, 5), np.linspace(0, size[1] - 1, 5)), axis=-1)
    seen = color.project(depth.unproject(pixels[..., 0], pixels[..., 1], 1))
    return bool(np.abs(seen - ((pixels + 0.5) * ratio - 0.5)).max() < max(ratio, 1))


@lru_cache(maxsize=2)
def _registration(
    optics: Optics, color_shape: tuple[int, int], depth_shape: tuple[int, int]
) -> Callable[[Floats], Floats]:
    assert optics.color is not None and optics.depth is not None
    source, before = _lens(optics.depth, depth_shape, "depth")
    target, after = _lens(optics.color, color_shape, "colour")
    motion = np.reshape(optics.motion, (4, 4))
    register = Registration(source, target, motion[:3, :3], motion[:3, 3])

    def registered(metres: Floats) -> Floats:
        moved = register(before.depth(metres) if before else metres, threads=1)
        return after.depth_back(moved) if after else moved

    return registered


def _lens(camera: Camera, shape: tuple[int, int], what: str) -> tuple[Lens, PinholeView | None]:
    """A `Lens` has five coefficients, so any other goes through its pinhole view."""
    size = shape[1], shape[0]
    if camera.width is not None and (camera.width, camera.height) != size:
        raise ValueError(
            f"the {what} image is {size[0]}x{size[1]}, but its camera is for {camera.width}x{camera.height}"
        )
    if camera.fisheye or any(camera.distortion[5:]):
        view = PinholeView(camera, shape)
        return Lens(view.camera), view
    return Lens(camera.resized(size, size)), None
