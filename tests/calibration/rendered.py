"""A rendered Kinect with known lenses and pose, looking at a checkerboard."""

from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from rgbdseg import Camera
from rgbdseg.calibration import Board, Calibration, View
from rgbdseg.registration import Lens

BOARD = Board(8, 6, 0.04)
COLOR = Lens(Camera(525, 527, 316, 245, 640, 480), (0.12, -0.2, 0, 0, 0))
IR = Lens(Camera(585, 583, 324, 242, 640, 480), (-0.08, 0.1, 0, 0, 0))
DEPTH = Lens(Camera(585, 583, 319, 238, 640, 480), IR.distortion)
ROTATION = Rotation.from_rotvec([0.012, -0.02, 0.008]).as_matrix()
TRANSLATION = np.array([-0.025, 0.002, -0.003])
DISPARITY = (3.12, -0.00285)
TRUTH = Calibration(COLOR, DEPTH, ROTATION, TRANSLATION, DISPARITY)

# Degrees about x, y and z, then the board's centre in the IR camera's axes.
POSES = [
    (30, 0, 5, 0, -0.1, 0.7),
    (-30, 10, -10, 0.02, 0.11, 0.7),
    (5, 35, 0, -0.17, 0, 0.75),
    (0, -35, 90, 0.2, 0, 0.75),
    (25, 25, 20, -0.2, -0.13, 0.95),
    (-25, -25, -15, 0.22, 0.16, 0.95),
    (-20, 30, 170, -0.2, 0.16, 0.9),
    (10, -10, 0, 0, 0, 0.5),
]
_rays = cache(Lens.rays)


def _trace(lens, turn, centre):
    """The board's grey level and the depth of its plane, at each pixel."""
    rays, normal = _rays(lens), turn[:, 2]
    depth = centre @ normal / (rays @ normal)
    x, y, _ = np.moveaxis((rays * depth[..., None] - centre) @ turn / BOARD.square, -1, 0)
    sharpness = lens.camera.fx * BOARD.square / centre[2] / np.pi
    pattern = np.tanh(sharpness * np.cos(np.pi * x)) * np.tanh(sharpness * np.cos(np.pi * y))
    return np.where((abs(x) < 4.5) & (abs(y) < 3.5), 0.5 - 0.4 * pattern, 0.9), depth


@cache
def view(pose, name="view", *, speckle=False, slip=0.0):
    """The board moves by `slip` metres between the IR and the colour image."""
    rng = np.random.default_rng(0)
    turn, centre = Rotation.from_euler("xyz", pose[:3], degrees=True).as_matrix(), np.array(pose[3:], float)
    grey = _trace(COLOR, ROTATION @ turn, ROTATION @ centre + TRANSLATION + (0, slip, 0))[0]
    color = np.dstack([250 * grey + rng.normal(0, 2, grey.shape)] * 3).clip(0, 255).astype(np.uint8)
    ir = 60 * _trace(IR, turn, centre)[0]  # dim: 6% of a 10-bit range
    if speckle:
        ir *= 1 + 8 * (rng.random(ir.shape) < 0.1)
    raw = (1 / _trace(DEPTH, turn, centre)[1] - DISPARITY[0]) / DISPARITY[1]
    ir, raw = (np.rint(a).clip(0, 2047).astype(np.uint16) for a in (ir + rng.normal(0, 1, ir.shape), raw))
    return View(name, color, ir, raw)


def views(poses=POSES, **options):
    return [view(pose, f"v{number}", **options) for number, pose in enumerate(poses)]


def pairs(lens, count=30, noise=0.3):
    """Points of `lens` with their depth and their colour pixels."""
    rng = np.random.default_rng(1)
    x, y, z = rng.integers(60, 580, count), rng.integers(60, 420, count), rng.uniform(0.5, 3, count)
    points = _rays(lens)[y, x] * z[:, None] @ ROTATION.T + TRANSLATION
    flat = points[:, :2] / points[:, 2:]
    radius = np.sum(flat**2, axis=1, keepdims=True)
    flat *= 1 + COLOR.distortion[0] * radius + COLOR.distortion[1] * radius**2
    pixels = flat * COLOR.camera.intrinsics[:2] + COLOR.camera.intrinsics[2:]
    return np.column_stack([x, y, z, pixels + rng.normal(0, noise, pixels.shape)])


def pose_error(found):
    """(degrees, millimetres)"""
    angle = Rotation.from_matrix(found.rotation @ ROTATION.T).magnitude()
    return np.degrees(angle), 1000 * np.linalg.norm(found.translation - TRANSLATION)
