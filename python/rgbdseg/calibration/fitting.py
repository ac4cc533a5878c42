"""From views of a board, or from point pairs, to a calibration."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from rgbdseg._base.arrays import Doubles
from rgbdseg.calibration.board import Board
from rgbdseg.calibration.depth import depth_lens, fit_disparity
from rgbdseg.calibration.geometry import fit_pose, locate, project, rms, unproject
from rgbdseg.calibration.intrinsics import check_strength, fit_lenses
from rgbdseg.calibration.pairs import checked_pairs
from rgbdseg.calibration.report import Report
from rgbdseg.calibration.views import Sightings, Size, View, detect
from rgbdseg.geometry.lens import Lens
from rgbdseg.registration.rig import Calibration

FEWEST_VIEWS = 5
FEWEST_PAIRS = 8
MOST_TRANSLATION_DEVIATION = 0.01  # metres
_VIEW_ERRORS = (0.75, 2.0)  # pixels: a view under the first is always kept, and one over the second never
_PAIR_ERRORS = (2.0, 5.0)  # points picked by eye are rougher than corners
_GOOD_COVERAGE = 0.5


def calibrate(
    views: Iterable[View],
    board: Board,
    *,
    pairs: ArrayLike | None = None,
    depth_size: Size | None = None,
    ir_offset: Sequence[float] | None = None,
) -> tuple[Calibration, Report]:
    """Calibrate both cameras. A ValueError says why a set of views is too weak.

    Args:
        views: colour and IR images of the board, which must not move between the two.
        pairs: (N, 5) as from `read_pairs`. The pose is then fitted to these, and views may be unpaired.
        depth_size: (width, height) of the depth map. Default: the IR image's, or 640x480 for a Kinect v1.
        ir_offset: how far, in depth pixels, a point lies further right and down in IR than in depth.
            Default: (5, 4) for a Kinect v1, which is known by raw depth or by IR of 640x488; else none.
    """
    views, report = list(views), Report()
    if pairs is None:
        seen = detect(views, board, ("color", "ir"))
        color, ir = _fit_views(seen, board, report)
        rotation, translation, _ = _board_pose(seen, board, color, ir)
    else:
        seen = detect([view for view in views if view.color is not None], board, ("color",))
        (color,) = _fit_views(seen, board, report)
        seen = detect([view for view in views if view.ir is not None], board, ("ir",))
        (ir,) = _fit_views(seen, board, report)
        rotation, translation = _fit_pairs(pairs, color, ir, report)
    raws = {view.name: view.raw for view in views if view.raw is not None}
    depth = depth_lens(ir, depth_size, ir_offset, kinect=bool(raws))
    boards = [(raws[name], locate(board, at, ir)) for name, at in seen.corners["ir"].items() if name in raws]
    disparity = fit_disparity(boards, depth)
    if raws and disparity is None:
        report.notes += [
            "too few distances have raw depth on the board, so the generic conversion will be used"
        ]
    return Calibration(color, depth, rotation, translation, disparity), report


def calibrate_color(views: Iterable[View], board: Board) -> tuple[Lens, Report]:
    """The colour camera alone, for a device that registers its own depth."""
    report = Report()
    (lens,) = _fit_views(detect(views, board, ("color",)), board, report)
    return lens, report


def calibrate_from_pairs(known: Calibration, pairs: ArrayLike) -> tuple[Calibration, Report]:
    """Keep the lenses and fit a new pose, to pairs whose IR pixels are those of the depth map."""
    report = Report()
    pose = _fit_pairs(pairs, known.color, known.depth, report)
    return Calibration(known.color, known.depth, *pose, known.disparity), report


def _fit_views(seen: Sightings, board: Board, report: Report) -> list[Lens]:
    """Fit, and drop the worst view from `seen`, until all agree."""
    cameras = list(seen.corners)
    while True:
        _check_count(seen, board)
        corners = [list(seen.corners[camera].values()) for camera in cameras]
        lenses, deviations = fit_lenses(board, corners, [seen.sizes[camera] for camera in cameras])
        errors = _view_errors(seen, board, lenses)
        worst = _outlier({name: max(row.values()) for name, row in errors.items()}, _VIEW_ERRORS, lenses[0])
        if worst is None:
            break
        error = max(errors[worst].values())
        seen.rejected[worst] = f"off by {error:.1f} px, as when the board moves, bends or is blurred"
        for camera in cameras:
            del seen.corners[camera][worst]
    for camera, views, lens, deviation in zip(cameras, corners, lenses, deviations, strict=True):
        check_strength(board, views, lens, deviation, camera)
        coverage = cv2.contourArea(cv2.convexHull(np.vstack(views).astype(np.float32))) / np.prod(lens.size)
        advice = ", so its edges are a guess: add views there" if coverage < _GOOD_COVERAGE else ""
        report.notes += [
            f"the {camera} focal length is uncertain by {deviation:.1%}",
            f"the boards span {coverage:.0%} of the {camera} image{advice}",
        ]
    for name, row in errors.items():
        report.errors.setdefault(name, {}).update(row)
    report.rejected.update(seen.rejected)
    return lenses


def _check_count(seen: Sightings, board: Board) -> None:
    count = min(map(len, seen.corners.values()))
    if count < FEWEST_VIEWS:
        reasons: dict[str, list[str]] = {}
        for name, reason in seen.rejected.items():
            reasons.setdefault(reason, []).append(name)
        rejected = "".join(f"; rejected {', '.join(names)}: {reason}" for reason, names in reasons.items())
        raise ValueError(
            f"only {count} views are usable, and {FEWEST_VIEWS} are needed: add views of the whole board "
            f"({board.columns}x{board.rows} inner corners), held still in different places{rejected}"
        )


def _view_errors(seen: Sightings, board: Board, lenses: Sequence[Lens]) -> dict[str, dict[str, float]]:
    errors: dict[str, dict[str, float]] = {}
    for (camera, views), lens in zip(seen.corners.items(), lenses, strict=True):
        for name, corners in views.items():
            errors.setdefault(name, {})[camera] = rms(project(locate(board, corners, lens), lens) - corners)
    if len(lenses) == 2:
        for row, error in zip(errors.values(), _board_pose(seen, board, *lenses)[2], strict=True):
            row["transfer"] = error
    return errors


def _board_pose(seen: Sightings, board: Board, color: Lens, ir: Lens) -> tuple[Doubles, Doubles, list[float]]:
    """Rotation, translation and each view's transfer error. The IR image alone places each board."""
    points = np.vstack([locate(board, corners, ir) for corners in seen.corners["ir"].values()])
    pixels = np.vstack(list(seen.corners["color"].values()))
    rotation, translation, _ = fit_pose(points, pixels, color)
    offsets = project(points @ rotation.T + translation, color) - pixels
    return rotation, translation, [rms(view) for view in np.split(offsets, len(seen.corners["ir"]))]


def _fit_pairs(pairs: ArrayLike, color: Lens, ir: Lens, report: Report) -> tuple[Doubles, Doubles]:
    table = checked_pairs(pairs, ir.size, color.size)
    kept = {f"pair {number}": row for number, row in enumerate(table, 1)}
    needed = max(FEWEST_PAIRS, len(table) // 2 + 1)
    while len(kept) >= needed:
        rows = np.array(list(kept.values()))
        points, pixels = unproject(rows[:, :2], rows[:, 2], ir), rows[:, 3:]
        rotation, translation, deviation = fit_pose(points, pixels, color)
        lengths = np.linalg.norm(project(points @ rotation.T + translation, color) - pixels, axis=1)
        errors = dict(zip(kept, lengths.tolist(), strict=True))
        if worst := _outlier(errors, _PAIR_ERRORS, color):
            report.rejected[worst] = f"off by {errors[worst]:.1f} px"
            del kept[worst]
            continue
        if not deviation.max() <= MOST_TRANSLATION_DEVIATION:
            raise ValueError(
                f"these pairs leave the translation uncertain by {deviation.max():.2g} m: add near and far "
                "points all over the image"
            )
        report.errors.update({name: {"transfer": error} for name, error in errors.items()})
        return rotation, translation
    raise ValueError(
        f"{needed} pairs that agree on one pose are needed, but the {len(table)} given hold fewer: "
        "check their columns, or add more"
    )


def _outlier(errors: dict[str, float], limits: tuple[float, float], lens: Lens) -> str | None:
    """The worst, if it is over three times the median. The limits grow with images wider than 1280."""
    low, high = np.multiply(limits, max(1, lens.size[0] / 1280))
    worst = max(errors, key=errors.__getitem__)
    return worst if errors[worst] > np.clip(3 * np.median(list(errors.values())), low, high) else None
