"""Stored depth values as metres: their unit, and the values that stand for no depth."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rgbdseg import _core
from rgbdseg._base.arrays import Floats
from rgbdseg.geometry.colors import is_grey

PLAUSIBLE_MEDIAN_METRES = (0.02, 100.0)  # where the unit is assumed
FAR_MEDIAN_METRES = 20.0  # past the reach of depth cameras, so the unit is in doubt
_POSSIBLE_MEDIAN_METRES = (0.005, 200.0)  # where it is given
# The largest 16-bit integer, the same as millimetres turned into metres, and the largest half float.
_MARKERS, _FLOAT_MARKERS = (65535,), (65535, 65.535, 65504)
_LEAST_HUGE_MARKER = 1e9  # a renderer's 1e10, and the largest 32-bit integers and floats
_LEAST_FAR_PLANE_METRES = 1000


def one_channel(depth: NDArray[Any]) -> NDArray[Any]:
    if is_grey(depth):
        return depth if depth.ndim == 2 else depth[..., 0]
    if depth.dtype.kind != "u":
        raise ValueError("depth has channels that differ: of a map of x, y and z, give z alone")
    raise ValueError(
        "depth has channels that differ, so it is a colour-mapped view of depth, which holds no distances, "
        "or depth packed into colours in a way that is not known: give the 16-bit or float depth map"
    )


def as_floats(values: ArrayLike) -> Floats:
    """In single precision, where what is too large becomes infinite without a warning."""
    with np.errstate(over="ignore"):
        return np.asarray(values, np.float32)


def depth_in_metres(depth: NDArray[Any], depth_scale: float | None) -> tuple[Floats, float]:
    """(H, W) metres with NaN for missing, and the unit that the values were read in."""
    depth = one_channel(depth)
    is_float = depth.dtype.kind == "f"
    scale = depth_scale or (1.0 if is_float else 0.001)
    metres = _scaled(depth, scale)
    if is_float and depth_scale == 1:  # the one way to give a scene of any size
        return metres, scale
    median = _core.median_depth(metres)
    low, high = PLAUSIBLE_MEDIAN_METRES if depth_scale is None else _POSSIBLE_MEDIAN_METRES
    if median < low or median > high:
        unit = f"units of {scale:g} m" if depth_scale else "metres" if is_float else "millimetres"
        raise ValueError(
            f"the median depth is {median:g} m when its {depth.dtype} values are read as {unit}: "
            f"give depth_scale, the metres per unit (0.001 for millimetres, 1 for metres)"
        )
    return metres, scale


def median_value(depth: NDArray[Any]) -> float:
    """Of the values of an (H, W) map that are distances, in its own unit; NaN if there are none."""
    return _core.median_depth(_scaled(depth, 1))


def _scaled(depth: NDArray[Any], scale: float) -> Floats:
    values = depth if depth.dtype == np.uint16 else as_floats(depth)
    metres, greatest = _core.to_metres(values, scale)
    is_float = depth.dtype.kind == "f"
    markers = _FLOAT_MARKERS if is_float else (32767,) if depth.dtype == np.int16 else _MARKERS
    if greatest / scale >= 0.99 * min(markers):  # nearly no frame has a marker
        metres[np.isin(values, as_floats(markers)) | (values >= _LEAST_HUGE_MARKER)] = np.nan
        if is_float:
            _drop_far_plane(metres)
    return metres


def _drop_far_plane(metres: Floats) -> None:
    """Renderers give the sky the distance at which they clip: a power of ten, far behind all else."""
    top = float(np.fmax.reduce(metres, axis=None))
    if top >= _LEAST_FAR_PLANE_METRES and top == 10.0 ** round(np.log10(top)):
        sky = metres == top
        if not sky[metres > 0].all() and sky[metres > top / 10].all():
            metres[sky] = np.nan
