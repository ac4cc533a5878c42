"""Results as standard ROS messages. `sensor` and `geometry` are the modules of their types."""

from __future__ import annotations

from array import array
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rgbdseg.geometry.clouds import seen_points
from rgbdseg.results.segmentation import Segmentation

Picks = Sequence[Mapping[str, Any]]
_PICK_FIELDS = {
    "x": "x_m", "y": "y_m", "z": "z_m", "normal_x": "normal_x", "normal_y": "normal_y",
    "normal_z": "normal_z", "score": "score",
}  # fmt: skip


def id_image(sensor: Any, header: Any, result: Segmentation) -> Any:
    """`result.objects` in 16 bits, which every viewer shows, for as long as the ids fit."""
    encoding, kind = ("16UC1", "<u2") if result.objects.max() < 2**16 else ("32SC1", "<i4")
    ids = result.objects.astype(kind)
    height, width = ids.shape
    return sensor.Image(
        header=header, height=height, width=width, encoding=encoding, step=ids.strides[0], data=_bytes(ids)
    )


def labelled_cloud(sensor: Any, header: Any, result: Segmentation) -> Any:
    """Every measured point, with the fields of PCL's PointXYZRGBL."""
    pixels, points = seen_points(result.frame, result.labels > 0, None)
    red, green, blue = result.frame.color.reshape(-1, 3).take(pixels, axis=0).T.astype(np.uint32)
    columns = dict(zip("xyz", points.T, strict=True), rgb=(red << 16 | green << 8 | blue).view(np.float32))
    return _cloud(sensor, header, columns, result.objects.take(pixels))


def pick_points(sensor: Any, header: Any, picks: Picks) -> Any:
    """With the ids and the scores, for which a PoseArray has no room."""
    columns = {field: [pick[key] for pick in picks] for field, key in _PICK_FIELDS.items()}
    return _cloud(sensor, header, columns, [pick["id"] for pick in picks])


def pick_poses(geometry: Any, header: Any, picks: Picks) -> Any:
    """Each pose's z axis is the normal, which points out of the object."""
    poses = []
    for pick in picks:
        # Half a turn about x points z at the camera. Then comes the shortest turn to the normal.
        turn = np.array([1 - pick["normal_z"], 0, pick["normal_x"], -pick["normal_y"]])
        x, y, z, w = (turn / np.linalg.norm(turn)).tolist()
        position = geometry.Point(**{axis: float(pick[f"{axis}_m"]) for axis in "xyz"})
        poses.append(geometry.Pose(position=position, orientation=geometry.Quaternion(x=x, y=y, z=z, w=w)))
    return geometry.PoseArray(header=header, poses=poses)


def _cloud(sensor: Any, header: Any, columns: Mapping[str, Any], labels: Any) -> Any:
    table = np.empty(len(labels), [*((name, "<f4") for name in columns), ("label", "<u4")])
    fields = []
    for place, (name, values) in enumerate({**columns, "label": labels}.items()):
        table[name] = values
        kind = sensor.PointField.UINT32 if name == "label" else sensor.PointField.FLOAT32
        fields.append(sensor.PointField(name=name, offset=4 * place, datatype=kind, count=1))
    return sensor.PointCloud2(
        header=header, height=1, width=table.size, fields=fields, point_step=table.itemsize,
        row_step=table.nbytes, data=_bytes(table), is_dense=True,
    )  # fmt: skip


def _bytes(values: NDArray[Any]) -> array[int]:
    return array("B", values.tobytes())  # rclpy checks any other sequence byte by byte
