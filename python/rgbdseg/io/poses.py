"""Files of poses from a camera to the world, in metres."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rgbdseg._base.arrays import Doubles
from rgbdseg._base.documents import find_numbers, parse_document
from rgbdseg.geometry.poses import checked_pose, rotation_of
from rgbdseg.io.tables import read_fields

_JSON_KEYS = ("pose", "camera_pose", "camera_to_world", "cam2world", "c2w")


class Trajectory(NamedTuple):
    """(N, 4, 4) `poses`, and their `times` in seconds if the file gives them."""

    poses: Doubles
    times: list[float] | None = None


def read_trajectory(path: Path) -> Trajectory:
    """One or more poses: as matrices, one to a line, Open3D's log, or TUM's "time x y z qx qy qz qw"."""
    suffix = path.suffix.lower()
    if suffix == ".npy":
        values = np.lib.format.open_memmap(path, "r")
        table = values.reshape(-1, values.shape[-1] * values.shape[-2]) if values.ndim == 3 else values
        return _from_rows(path, np.atleast_2d(table).astype(float).tolist())
    if suffix == ".json":
        fields = parse_document(path)
        matrix = next((fields[key] for key in _JSON_KEYS if key in fields), fields)
        return _from_rows(path, [find_numbers(f"the pose in {path}", matrix, 16)])
    rows: list[list[float]] = []
    for number, cells in read_fields(path):
        try:
            rows.append([float(cell.replace(",", ".")) for cell in cells])
        except ValueError:
            if rows or (len(cells) == 8 and [cell.lower()[-1] for cell in cells[4:]] != list("xyzw")):
                raise ValueError(f"line {number} of {path} must hold only numbers") from None
    return _from_rows(path, rows)


def read_bop_poses(path: Path) -> dict[int, Doubles]:
    """By image number, from scene_camera.json, which gives the inverse and in millimetres."""
    poses = {}
    for number, entry in parse_document(path).items():
        if "cam_R_w2c" in entry and "cam_t_w2c" in entry:
            turn = np.reshape(find_numbers("cam_R_w2c", entry["cam_R_w2c"], 9), (3, 3)).T
            shift = np.array(find_numbers("cam_t_w2c", entry["cam_t_w2c"], 3)) / 1000
            poses[int(number)] = _completed(np.column_stack([turn, -turn @ shift])[None])[0]
    return poses


def is_rigid(pose: Doubles) -> bool:
    """False for the infinities and zeros that mark a frame in which tracking was lost."""
    try:
        checked_pose(pose)
    except ValueError:
        return False
    return True


def _from_rows(path: Path, rows: list[list[float]]) -> Trajectory:
    widths = [len(row) for row in rows]
    if widths and widths == [3, 4, 4, 4, 4] * (len(rows) // 5):
        return _from_rows(path, [row for row in rows if len(row) == 4])
    width = widths[0] if len(set(widths)) == 1 else 0
    table: Any = np.array(rows if width else [])
    if width in (12, 16) or (width == 4 and (len(rows) == 3 or len(rows) % 4 == 0)):
        return Trajectory(_completed(table.reshape(-1, 3 if width == 12 or table.size == 12 else 4, 4)))
    if width == 8:
        poses = np.full((len(table), 3, 4), np.nan)
        known = np.abs(np.linalg.norm(table[:, 4:], axis=1) - 1) < 0.01
        poses[known] = np.dstack([rotation_of(table[known, 4:]), table[known, 1:4]])
        return Trajectory(_completed(poses), table[:, 0].tolist())
    raise ValueError(f"{path} must hold 4x4 matrices, or lines of time, x, y, z, qx, qy, qz and qw")


def _completed(poses: Doubles) -> Doubles:
    last = np.broadcast_to([0.0, 0, 0, 1], (len(poses), 4 - poses.shape[1], 4))
    return np.concatenate([poses, last], axis=1)
