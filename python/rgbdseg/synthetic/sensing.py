"""The depth image: exact geometry spoiled as a depth camera spoils it.

The work is done in inverse depth, where planes are linear and 0 stands for a hole.
"""

from statistics import NormalDist

import cv2
import numpy as np

from rgbdseg.synthetic.capture import Capture
from rgbdseg.synthetic.chance import Array, Rng, noise
from rgbdseg.synthetic.sensor import Sensor
from rgbdseg.synthetic.view import Viewpoint, vga_scale

_JUMP = 0.018  # a step of this share of depth is an edge; smaller ones are blurred like creases


def sense(capture: Capture, sensor: Sensor, rng: Rng, device: Rng, keep: Array | None = None) -> Array:
    """Depth in float32 metres with NaN for holes. Only pixels in the mask `keep` get any.

    `device` draws the flaws that stay the same from frame to frame: registration and borders.
    """
    # A sensor resolves a fixed angle, so a long colour lens magnifies its flaws.
    scale = max(vga_scale(capture.view.size), capture.view.intrinsics[0] / 620)
    inverse: Array = 1 / capture.depth
    seen = _returns_signal(capture, sensor, scale, rng)
    if sensor.bridging:
        window = np.ones((2 * int(sensor.bridging * scale / 2) + 1,) * 2, np.uint8)
        inverse = cv2.morphologyEx(inverse, cv2.MORPH_CLOSE, window)
        seen = cv2.morphologyEx(seen.view(np.uint8), cv2.MORPH_CLOSE, window).view(bool)
    if keep is not None:
        seen &= keep
    inverse, thin = _lose_thin_parts(inverse, sensor.thinnest * scale)
    if thin.any():
        seen &= ~(thin & _patches(rng, seen.shape, 12 * scale, 0.6))
    inverse = _fatten(inverse, sensor.fattening * scale)
    edges = _edges(inverse)
    if sensor.edge_holes:
        seen &= ~(edges & _patches(rng, seen.shape, 6 * scale, sensor.edge_holes))
    inverse = _round_creases(inverse, edges, sensor, scale, rng)
    inverse = _coarsen(inverse, sensor.coarseness * scale)
    inverse = _displace(inverse * seen, edges, sensor, scale, rng, device)
    seen = (inverse > 0) & _field_of_view(seen.shape, sensor, scale, device)
    depth = _measure(inverse, sensor, scale, rng)
    if sensor.max_depth:
        seen &= depth < sensor.max_depth
    depth[~seen] = np.nan
    return depth


def _patches(rng: Rng, shape: tuple[int, ...], grain: float, share: float) -> Array:
    """A mask of blobs that cover about `share` of the image."""
    return noise(rng, shape, grain) < NormalDist().inv_cdf(min(max(share, 1e-6), 1 - 1e-6))


def _grown(mask: Array, radius: int) -> Array:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * radius + 1,) * 2, np.uint8)).view(bool)


def _edges(inverse: Array) -> Array:
    """Both sides of each jump. Second differences ignore planes, however steep."""
    return np.abs(cv2.Laplacian(inverse, -1, borderType=cv2.BORDER_REPLICATE)) > _JUMP * inverse


def _returns_signal(capture: Capture, sensor: Sensor, scale: float, rng: Rng) -> Array:
    """False in projector shadows, at grazing angles, and on dark or shiny patches."""
    shape = capture.depth.shape
    seen = np.ones(shape, bool)
    if sensor.projector_offset:
        view = capture.view
        pose = view.pose.copy()
        pose[:3, 3] += sensor.projector_offset * pose[:3, 0]
        seen &= capture.lit_from(Viewpoint(view.size, view.intrinsics, pose)) > 0
    if sensor.grazing or sensor.dropout:
        luck = 0.5 * noise(rng, shape, 6 * scale) + 0.85 * noise(rng, shape, 30 * scale)
    if sensor.grazing:
        seen &= capture.facing > sensor.grazing * (1 + 0.3 * luck)
    if sensor.dropout:
        dark = cv2.blur(cv2.cvtColor(capture.albedo, cv2.COLOR_RGB2GRAY), (5, 5)) < 30
        risk = capture.per_pixel([thing.dropout for thing in capture.things])
        risk += np.float32(0.4) * dark
        seen &= luck > sensor.dropout * (0.7 + risk * (7 - 3 * capture.facing)) - 3.8
    return seen


def _lose_thin_parts(inverse: Array, thinnest: float) -> tuple[Array, Array]:
    """Inverse depth with thin parts replaced by what lies around them, and where they were."""
    side = 2 * int(thinnest / 2) + 1
    behind = cv2.morphologyEx(inverse, cv2.MORPH_OPEN, np.ones((side, side), np.uint8))
    thin = inverse > behind * (1 + _JUMP)
    return np.where(thin, behind, inverse), thin


def _fatten(inverse: Array, pixels: float) -> Array:
    side = 2 * round(pixels) + 1
    if side == 1:
        return inverse
    nearest = cv2.dilate(inverse, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)))
    overrun = (nearest > inverse * (1 + _JUMP)) & _grown(_edges(inverse), side // 2)
    return np.where(overrun, nearest, inverse)


def _round_creases(inverse: Array, edges: Array, sensor: Sensor, scale: float, rng: Rng) -> Array:
    sigma = sensor.smoothing * scale
    if not sigma:
        return inverse
    radius = int(2 * sigma) + 1
    blurred = cv2.GaussianBlur(inverse, (2 * radius + 1,) * 2, sigma)
    sharp = _grown(edges, radius)
    if sensor.ramps:
        # Stereo matching bridges small jumps only.
        bridged = ~_grown(np.abs(blurred - inverse) > 0.1 * inverse, radius)
        sharp &= ~(bridged & _patches(rng, inverse.shape, 35 * scale, sensor.ramps))
    return np.where(sharp, inverse, blurred)


def _coarsen(inverse: Array, factor: float) -> Array:
    """Fewer samples, which mix both sides of an edge into flying pixels."""
    if factor <= 1:
        return inverse
    height, width = inverse.shape
    coarse = (max(1, round(width / factor)), max(1, round(height / factor)))
    small = cv2.resize(inverse, coarse, interpolation=cv2.INTER_LINEAR)
    smooth = cv2.resize(small, (width, height), interpolation=cv2.INTER_LINEAR)
    blocky = cv2.resize(small, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    return np.where(np.abs(smooth - blocky) < 0.25 * _JUMP * blocky, smooth, blocky)


def _displace(inverse: Array, edges: Array, sensor: Sensor, scale: float, rng: Rng, device: Rng) -> Array:
    """Shift the whole image a little, and let edges and the rims of holes wander."""
    if not (sensor.edge_wander or sensor.misregistration):
        return inverse
    height, width = inverse.shape
    holes = inverse == 0
    loose = _grown(edges | holes, 1 + round(2 * sensor.edge_wander * scale))
    wander = loose * np.float32(sensor.edge_wander * scale)
    maps = []
    for axis in (np.arange(width)[None, :], np.arange(height)[:, None]):
        shift, zoom = device.normal(0, sensor.misregistration * scale, 2)
        position = (axis + shift + zoom * (axis / axis.size - 0.5)).astype(np.float32)
        maps.append(position + wander * noise(rng, inverse.shape, 4 * scale))
    return cv2.remap(inverse, maps[0], maps[1], cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)


def _field_of_view(shape: tuple[int, ...], sensor: Sensor, scale: float, rng: Rng) -> Array:
    """False on the blank borders and between the samples of a sparse grid."""
    lines = []
    for length in shape:
        line = np.ones(length, bool)
        if sensor.grid > 1:
            # A pitch that is not quite whole gives the moire of a reprojected grid.
            line = np.arange(length) * rng.uniform(0.96, 1) % sensor.grid < 1
        start, end = rng.permutation([rng.uniform(0.5, 1), rng.uniform(0, 0.3)]) * sensor.border
        line[: int(start * scale)] = False
        line[max(0, length - int(end * scale)) :] = False
        lines.append(line)
    return np.logical_and.outer(*lines)


def _measure(inverse: Array, sensor: Sensor, scale: float, rng: Rng) -> Array:
    """Noisy, quantised depth."""
    shape = inverse.shape
    disparity = inverse * sensor.focal_baseline
    if sensor.disparity_noise:
        disparity += sensor.disparity_noise * noise(rng, shape, sensor.noise_grain * scale)
    if sensor.waviness:
        disparity += sensor.waviness * noise(rng, shape, rng.uniform(20, 50) * scale)
    depth: Array = sensor.focal_baseline / np.maximum(_rounded(disparity, sensor.disparity_step), 1e-3)
    if sensor.depth_noise:
        depth *= 1 + sensor.depth_noise * noise(rng, shape, sensor.coarseness * scale)
    return _rounded(depth, sensor.depth_step).astype(np.float32, copy=False)


def _rounded(values: Array, step: float) -> Array:
    return np.rint(values / step) * step if step else values
