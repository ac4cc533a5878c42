"""Videos made from one frame, real or rendered: the same scene with fresh noise, and an arm that passes."""

from __future__ import annotations

from collections.abc import Iterator

import cv2
import numpy as np

from rgbdseg._base.arrays import Floats, Labels, Mask
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import Frame
from rgbdseg.geometry.planes import Plane
from rgbdseg.synthetic.chance import Rng


def retake(frame: Frame, rng: Rng, roughness: float = 1.0) -> Frame:
    """The frame as a camera at rest might take it again.

    At a `roughness` of 1, colour gains noise of 3 levels, a flicker of 1% and a tremor of 0.3 pixels.
    Depth gains blobs of 3 mm at 1 m that grow with its square, edges that wander by a pixel, and holes.
    """
    height, width = frame.shape

    def blobs(size: int, deviation: float) -> Floats:
        coarse = rng.standard_normal((height // size + 2, width // size + 2), np.float32)
        return np.asarray(cv2.resize(coarse * (1.5 * deviation * roughness), (width, height)), np.float32)

    tremor = np.column_stack([np.eye(2), rng.normal(0, 0.3 * roughness, 2)])
    color = cv2.warpAffine(frame.color, tremor, (width, height), borderMode=cv2.BORDER_REPLICATE)
    lit = color * np.float32(rng.normal(1, 0.01 * roughness)) + np.dstack([blobs(2, 3) for _ in range(3)])
    depth = frame.depth
    if depth is not None:
        rows, columns = np.indices(frame.shape, np.float32)
        places = columns + blobs(6, 1), rows + blobs(6, 1)
        wandered = cv2.remap(depth, *places, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
        at_edge = ~(np.abs(wandered - depth) < 0.02 * depth)
        depth = np.where(at_edge, wandered, depth)
        depth = depth + np.minimum(depth, 4) * depth * blobs(10, 0.003)
        depth[blobs(5, 1) > np.where(at_edge, 0.6, 2.4)] = np.nan
        depth = np.round(depth, 3)
    return Frame(np.rint(lit).clip(0, 255).astype(np.uint8), depth, frame.camera, pose=frame.pose)


def sweep(
    frame: Frame, steps: int, *, breadth: float = 0.12, slant: float = 0.2, shadow: float = 0.3
) -> Iterator[tuple[Frame, Mask]]:
    """Frames in which a grey bar crosses from left to right, each with the bar's pixels.

    `breadth` is a share of the image's width, and `slant` is columns per row. Beside the bar lies its
    shadow, which takes this share of the light and all of the depth along its nearer part.
    """
    height, width = frame.shape
    rows, columns = np.indices(frame.shape, np.float32)
    across = (columns - slant * (rows - height / 2)) / (breadth * width)
    near = 0.6 * np.nanpercentile(frame.depth, 2) if frame.depth is not None else np.nan
    for middle in np.linspace(across.min() - 0.5, across.max() + 1.5, steps + 2)[1:-1]:
        place = across - np.float32(middle)
        bar = np.abs(place) < 0.5
        light = 1 - shadow * (4 - 8 * np.abs(place + 0.9)).clip(0, 1)
        color = (frame.color * light[..., None]).astype(np.uint8)
        color[bar] = (150 - 120 * place[bar] ** 2)[:, None] * (1, 1, 1.05)
        depth = frame.depth
        if depth is not None:
            depth = np.where((np.abs(place + 0.55) < 0.15) & (shadow > 0), np.nan, depth)
            depth[bar] = near * (1 + 0.1 * place[bar] ** 2)
        yield Frame(color, depth, frame.camera, pose=frame.pose), bar


def without(frame: Frame, pixels: Mask, support: Plane | None) -> Frame:
    """The frame with the thing at these pixels taken away: the support shows there, in the colours around."""
    hole = cv2.dilate(pixels.astype(np.uint8), np.ones((7, 7), np.uint8))
    depth = frame.depth
    if depth is not None and support is not None:
        rows, columns = np.nonzero(hole)
        depth = depth.copy()
        depth[rows, columns] = -support[3] / (
            frame.camera_or_typical().unproject(columns, rows, 1) @ support[:3]
        )
    return Frame(cv2.inpaint(frame.color, hole, 2, cv2.INPAINT_TELEA), depth, frame.camera, pose=frame.pose)


def conveyor(
    frames: int, speed: int, *, size: tuple[int, int] = (320, 240), alike: bool = False
) -> Iterator[tuple[Frame, Labels]]:
    """Frames of plain boxes that ride a belt beneath the camera at `speed` pixels a frame, with their ids.

    The boxes are a quarter of the image's width apart, and all the same if `alike`.
    """
    width, height = size
    rows, columns = np.indices((height, width))
    colors = np.array(
        [(200, 60, 50), (60, 160, 80), (220, 200, 90), (70, 90, 200), (210, 210, 210)], np.uint8
    )
    floor = np.where((rows // 12 + columns // 12)[..., None] % 2, 150, (110, 105, 100)).astype(np.uint8)
    empty = np.where(np.abs(rows - height / 2)[..., None] < 0.35 * height, np.uint8(45), floor)
    for index in range(frames):
        number, along = np.divmod(columns[0] + (frames - index) * speed, width // 4)
        kind = 0 * number if alike else number % len(colors)
        boxes = (along < width // 7) & (np.abs(rows - height * (0.5 + 0.06 * (kind % 3 - 1))) < height / 9)
        color = np.where(boxes[..., None], colors[kind], empty)
        depth = np.where(boxes, 0.75 - 0.01 * kind, 0.8)
        yield Frame(color, depth, Camera.typical(*size)), np.where(boxes, number + 1, 0).astype(np.int32)
