"""What the commands say about a frame and its result."""

import sys
from collections.abc import Mapping

import numpy as np

from rgbdseg._base.errors import one_line
from rgbdseg.evaluation.inspection import frame_doubts
from rgbdseg.geometry.frame import Frame
from rgbdseg.results.segmentation import Segmentation

_UNIT_NAMES = {1.0: "metres", 0.01: "centimetres", 0.001: "millimetres"}


def describe_frame(frame: Frame) -> str:
    height, width = frame.shape
    camera = frame.camera
    lens = (
        f"focal length {camera.fx:g} px"
        if camera
        else "no camera given, so a typical field of view is assumed"
    )
    lens += f", {frame.mm_per_pixel:g} mm a pixel" if frame.mm_per_pixel else ""
    warnings = "".join(f"\nwarning: {text}" for text in frame_doubts(frame).values())
    return f"frame: {width}x{height}, {lens}\ndepth: {_describe_depth(frame)}{warnings}"


def describe_result(result: Segmentation, seconds: float) -> str:
    segments, objects = result.is_object.size - 1, result.is_object.sum()
    text = f"found: {objects} of {segments} segments are objects, in {seconds * 1000:.0f} ms"
    if result.support is not None:
        a, b, c, d = result.support
        text += f"\nsupport: {d:.3f} m below the camera, with normal ({a:.3f}, {b:.3f}, {c:.3f})"
    return text


def describe_unit(metres: float) -> str:
    return f"unit {metres:g} m" + (f" ({_UNIT_NAMES[metres]})" if metres in _UNIT_NAMES else "")


def printable(text: str) -> str:
    """A file's name may hold line breaks, terminal codes or bytes that cannot be printed."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def report_failures(failures: Mapping[str, str], total: int, verb: str) -> int:
    """List the bad frames, and return the exit status."""
    sys.stdout.flush()
    for name, cause in failures.items():
        print(printable(f"failed: {name}: {one_line(ValueError(cause))}"), file=sys.stderr)
    if failures:
        print(f"rgbdseg: error: {len(failures)} of {total} frames could not be {verb}", file=sys.stderr)
    return int(bool(failures))


def _describe_depth(frame: Frame) -> str:
    if frame.depth is None or frame.depth_scale is None:
        return "none, so only colour is used"
    unit = describe_unit(frame.depth_scale)
    valid = frame.depth[~np.isnan(frame.depth)]
    if not valid.size:
        return f"{unit}, 0% valid, so only colour is used"
    return (
        f"{unit}, range {valid.min():.2f} to {valid.max():.2f} m, {valid.size / frame.depth.size:.1%} valid"
    )
